// Field names stored once: dictionary logs, and C-BSON beside npm's bson.
import { statSync } from 'node:fs';
import { BSON } from 'bson';
import { decode, encode, FieldDictionary } from '../../dist/bundle/cbson.js';
import { compare } from '../harness/comparison.mjs';
import { corpus, COUNT, dataFile, events, writeLog } from '../harness/data.mjs';
import { microRace } from '../harness/measure.mjs';
import { atLeast, speedGoal, timings } from '../harness/report.mjs';

const saving = (size, before) => 100 * (1 - size / before);

function dictionarySaving(records) {
  const sizeWith = (dictionary) =>
    statSync(writeLog(dataFile('names.cbor'), records, { dictionary })).size;
  return saving(sizeWith(true), sizeWith(false));
}

atLeast('`dictionary` saves, on the events', dictionarySaving([...events(COUNT / 10)]), 25, '%');

const zeek = corpus('zeek-dns.ndjson');
if (zeek) {
  atLeast('`dictionary` saves, on zeek-dns.ndjson', dictionarySaving(zeek), 40, '%');

  // C-BSON names are lower case.
  const documents = zeek.map((record) =>
    Object.fromEntries(Object.entries(record).map(([name, value]) => [name.toLowerCase(), value])),
  );
  const fields = [...new Set(documents.flatMap(Object.keys))];
  const names = FieldDictionary.fromJSON(
    Object.fromEntries(fields.map((name, i) => [101 + i, name])),
  );
  const codecs = {
    'C-BSON': {
      encode: (document) => encode(document, names),
      decode: (bytes) => decode(bytes, names),
    },
    bson: {
      encode: (document) => BSON.serialize(document),
      decode: (bytes) => BSON.deserialize(bytes),
    },
  };
  const each = (make) =>
    Object.fromEntries(Object.entries(codecs).map(([name, codec]) => [name, make(codec, name)]));
  const encoded = each((codec) => documents.map(codec.encode));
  const per = documents.length;
  const encoding = await microRace(
    each((codec) => () => documents.map(codec.encode).length),
    { per },
  );
  const decoding = await microRace(
    each((codec, name) => () => encoded[name].map(codec.decode)),
    { per },
  );

  timings({ Encoding: encoding, Decoding: decoding }, 'A record of zeek-dns.ndjson');
  const sizes = each((_, name) => Buffer.concat(encoded[name]).length);
  atLeast('Space that C-BSON saves, against bson', saving(sizes['C-BSON'], sizes.bson), 24, '%');
  speedGoal('C-BSON encoding, against bson', compare(encoding['C-BSON'], encoding.bson), 1);
  speedGoal('C-BSON decoding, against bson', compare(decoding['C-BSON'], decoding.bson), 1);
}
