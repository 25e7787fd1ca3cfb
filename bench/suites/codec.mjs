// `encode` and `decode` beside cbor-x: on first meeting each kind of value, and again once the process
// has seen them all.
import { Encoder } from 'cbor-x';
import { decode, encode } from '../../dist/bundle/index.js';
import { compare, inWords, worstOf } from '../harness/comparison.mjs';
import { corpus, events, range } from '../harness/data.mjs';
import { duration } from '../harness/figures.mjs';
import { microRace } from '../harness/measure.mjs';
import { headline, speedGoal, table } from '../harness/report.mjs';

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
// Made only when their turn comes: objects with many keys slow all of a process's later ones.
const makers = [
  ['events', () => JSON.parse(JSON.stringify([...events(10_000)]))],
  ...FILES.map((name) => [name, () => corpus(name)]),
  ['keys that never repeat', () => range(10_000, unrepeated)],
];

const cborX = new Encoder({ useRecords: false, mapsAsObjects: true, int64AsNumber: true });
const peer = { encode: (value) => cborX.encode(value), decode: (bytes) => cborX.decode(bytes) };

/** Only the last result is kept, as in a program that streams. */
function lastOf(inputs, convert) {
  let result;
  for (const input of inputs) result = convert(input);
  return result;
}

async function raceOn(values) {
  const [ours, theirs] = [encode, peer.encode].map((convert) =>
    values.map((value) => Buffer.from(convert(value))),
  );
  return {
    encode: await microRace(
      { ours: () => lastOf(values, encode), peer: () => lastOf(values, peer.encode) },
      { answerOf: decode },
    ),
    decode: await microRace({
      ours: () => lastOf(ours, decode),
      peer: () => lastOf(theirs, peer.decode),
    }),
  };
}

const [samples, first, again] = [[], [], []];
for (const [name, make] of makers) {
  const values = make();
  if (!values) continue;
  samples.push([name, values]);
  first.push(await raceOn(values));
}
for (const [, values] of samples) again.push(await raceOn(values));

const JOBS = ['encode', 'decode'];
const against = ({ ours, peer }) => compare(ours, peer);
for (const job of JOBS) {
  table(
    [`\`${job}\``, 'Time', 'Against cbor-x, first pass', 'Against cbor-x, second pass'],
    samples.map(([name], i) => [
      name,
      duration(first[i][job].ours.median),
      ...[first, again].map((pass) => inWords(against(pass[i][job]))),
    ]),
  );
  const worst = worstOf([...first, ...again].map((times) => against(times[job])));
  speedGoal(`\`${job}\` at its worst, against cbor-x`, worst, 1);
}

const [{ encode: encoding }] = first;
headline('library', 'Encode 10,000 events, one by one', encoding.ours, { 'cbor-x': encoding.peer });
