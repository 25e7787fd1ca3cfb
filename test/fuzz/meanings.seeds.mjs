import { readFileSync } from 'node:fs';
import { encode, Tagged } from 'cborseek';
import { NO_TIMES, ZONED, ZONELESS } from '../query/spellings.mjs';

const PRODUCED = ['cbor2', 'cbor2-shared', 'zerolog', 'jackson'];
const TEXTS = ['WARN3', '\x1b[31mERROR+2\x1b[0m', '-0.304', 'user 17 took 3ms'];
const decimals = [
  [-2, 1999],
  [3, -7],
  [-30, 10n ** 30n + 1n],
  [-400, 1],
].map((pair) => new Tagged(4, pair));

export default function seeds() {
  const values = [...[...ZONED, ...ZONELESS].map(([, value]) => value), ...NO_TIMES, ...TEXTS];
  return [
    ...values.map((value) => (typeof value === 'string' ? Buffer.from(value) : encode(value))),
    Buffer.concat([...decimals, 19.99, 2n ** 70n, 2 ** 63].map((value) => encode(value))),
    ...PRODUCED.map((name) =>
      readFileSync(new URL(`../fixtures/producers/${name}.cbor`, import.meta.url)),
    ),
  ];
}
