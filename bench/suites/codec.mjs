// `encode` and `decode` beside cbor-x, once the process has seen every kind of value.
import { Encoder } from 'cbor-x';
import { decode, encode } from '../../dist/bundle/index.js';
import { corpus, events, range } from '../harness/data.mjs';
import { microRace } from '../harness/measure.mjs';
import { atLeast, digits, duration, faster, table } from '../harness/report.mjs';

const FILES = [
  'annual-precip.json',
  'chrome-trace.ndjson',
  'cldr-annotations-ja.json',
  'earthquakes.ndjson',
  'football.ndjson',
  'land-50m.json',
  'zeek-dns.ndjson',
];

const unrepeated = (i) =>
  Object.fromEntries(range(8, (k) => [`key_${(8 * i + k).toString(36)}`, k]));
const samples = [
  ['events', JSON.parse(JSON.stringify([...events(10_000)]))],
  ...FILES.map((name) => [name, corpus(name)]).filter(([, values]) => values),
  ['keys that never repeat', range(10_000, unrepeated)],
];

const cborX = new Encoder({ useRecords: false, mapsAsObjects: true, int64AsNumber: true });
const codecs = {
  ours: { encode, decode },
  peer: { encode: (value) => cborX.encode(value), decode: (bytes) => cborX.decode(bytes) },
};
for (const [, values] of samples)
  for (const codec of Object.values(codecs))
    values.forEach((value) => codec.decode(codec.encode(value)));

/** Only the last result is kept, as in a program that streams. */
function lastOf(inputs, convert) {
  let result;
  for (const input of inputs) result = convert(input);
  return result;
}

const rows = [];
const ratios = { encode: [], decode: [] };
for (const [name, values] of samples) {
  const [ours, theirs] = Object.values(codecs).map((codec) =>
    values.map((value) => Buffer.from(codec.encode(value))),
  );
  const times = {
    encode: await microRace(
      { ours: () => lastOf(values, encode), peer: () => lastOf(values, codecs.peer.encode) },
      { answerOf: decode },
    ),
    decode: await microRace({
      ours: () => lastOf(ours, decode),
      peer: () => lastOf(theirs, codecs.peer.decode),
    }),
  };
  const cells = Object.entries(times).flatMap(([job, { ours, peer }]) => {
    ratios[job].push(faster(ours, peer));
    return [duration(ours.median), `${digits(faster(ours, peer))}x`];
  });
  rows.push([name, ...cells]);
}

table(['', '`encode`', 'over cbor-x', '`decode`', 'over cbor-x'], rows);
for (const job of Object.keys(ratios))
  atLeast(`\`${job}\` over cbor-x, at worst`, Math.min(...ratios[job]), 1);
