// The ways in which the same records may be stored. Each gives something with `query`.
import { readFileSync } from 'node:fs';
import {
  buildIndex,
  createWriter,
  encode,
  encodeIndexed,
  Keyword,
  openDocument,
  openSequence,
} from 'cborseek';
import { scratch } from '../support/index.mjs';
import { inTinyFrames } from '../support/zstd.mjs';
import { isMap } from './reference.mjs';

export const concat = (records, write = encode) =>
  Buffer.concat(records.map((record) => write(record)));

function withKeywords(value) {
  if (typeof value === 'string') return new Keyword(value);
  if (Array.isArray(value)) return value.map(withKeywords);
  if (!isMap(value)) return value;
  return new Map(Object.entries(value).map((entry) => entry.map(withKeywords)));
}

function indefinite(value) {
  const around = (initial, items) => Buffer.concat([Buffer.of(initial), ...items, Buffer.of(0xff)]);
  if (typeof value === 'string') {
    const [first = '', ...rest] = value;
    return around(0x7f, [encode(first), encode(rest.join(''))]);
  }
  if (Array.isArray(value)) return around(0x9f, value.map(indefinite));
  return isMap(value) ? around(0xbf, Object.entries(value).flat().map(indefinite)) : encode(value);
}

/** Text and maps with heads longer than they need be, and each map's first key again at its end. */
function wasteful(value) {
  const head = (major, count) => Buffer.of(major | 25, count >> 8, count & 0xff);
  if (typeof value === 'string')
    return Buffer.concat([head(0x60, Buffer.byteLength(value)), Buffer.from(value)]);
  if (Array.isArray(value))
    return Buffer.concat([head(0x80, value.length), ...value.map(wasteful)]);
  if (!isMap(value)) return encode(value);
  const entries = Object.entries(value);
  if (entries.length > 0) entries.push([entries[0][0], 'error']);
  return Buffer.concat([head(0xa0, entries.length), ...entries.flat().map(wasteful)]);
}

const newFile = scratch();

function written(records, options) {
  const file = newFile();
  const writer = createWriter(file, options);
  for (const record of records) writer.write(record);
  writer.close();
  return file;
}

const array = (bytes, ...steps) =>
  openDocument(bytes)
    .root.get(...steps)
    .asSequence();

const SUMMARIZED = ['a', 'b', 'level', 'a.b', 'b.level', 'a.0', 'absent'];

export const VARIANTS = {
  'an indexed log': (records) => openSequence(buildIndex(concat(records), { stride: 4 })),
  'a log with no index': (records) => openSequence(concat(records)),
  'a summarized log': (records) =>
    openSequence(buildIndex(concat(records), { summarize: SUMMARIZED, words: true })),
  'a compressed log': (records) =>
    openSequence(inTinyFrames(buildIndex(concat(records), { stride: 1 }), 37)),
  'a log with a dictionary': (records) => openSequence(written(records, { dictionary: true })),
  'a compressed log with a dictionary and summaries': (records) =>
    openSequence(
      inTinyFrames(
        readFileSync(
          written(records, { dictionary: true, summarize: SUMMARIZED, words: ['a', 'level'] }),
        ),
        37,
      ),
    ),
  keywords: (records) => openSequence(concat(records.map(withKeywords))),
  'indefinite lengths': (records) => openSequence(buildIndex(concat(records, indefinite))),
  'long heads and repeated keys': (records) => openSequence(buildIndex(concat(records, wasteful))),
  'references and shapes in each record': (records) =>
    openSequence(
      concat(records, (record) =>
        encode(record, { stringref: true, shapes: true, shapedMaps: true }),
      ),
    ),
  'an indexed array with references': (records) =>
    array(encodeIndexed({ records }, { stringref: true, stride: 4 }), 'records'),
  'a shaped array': (records) => array(encode(records, { shapes: true, stringref: true })),
  'an array of shaped maps': (records) => array(encodeIndexed(records, { shapedMaps: true })),
  'an array of indefinite length': (records) => array(indefinite(records)),
};
