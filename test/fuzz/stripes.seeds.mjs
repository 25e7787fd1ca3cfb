import { readFileSync } from 'node:fs';
import { Encoder } from 'cbor-x';
import { encode, Keyword } from 'cborseek';

const mixed = [
  ...[null, NaN, true, -1, 1.5, 2n ** 70n, 'text', new Keyword('id'), new Uint8Array([255, 1])],
  ...[new Date(1500), '2025-01-01T00:00:00.123456789+01:00', [1, 9], { b: 1 }, -0, 7, 'a word '],
];
const range = (length, make) => Array.from({ length }, (_, i) => make(i));

function recordSeeds() {
  const timed = (ts) => range(40, (i) => ({ a: i % 9, n: i / 4, ts: ts(1.7e12 + i * 4e5) }));
  const nested = mixed.map((c) => ({ a: 'again', b: [{ c }, { c: 'again' }] }));
  const lists = [
    mixed.map((a) => ({ a, n: a, b: { c: a } })),
    // A long string leaves no tallies, so that a small input has ranges and a filter.
    [...mixed, 'long '.repeat(14)].map((a) => ({ a, b: { c: a } })),
    // More elements than one of the profiles looks at.
    [{ a: [...range(20, (i) => i), 'text'] }],
    // Two blocks.
    range(520, (i) => (i % 8 === 0 ? { a: i % 200 } : {})),
    range(40, (i) => ({ a: Math.sqrt(i), n: i % 5 === 0 ? null : 2 ** i, 'b.c': `id ${i}` })),
    timed((ms) => ms),
    timed((ms) => new Date(ms)),
    timed((ms) => new Date(ms).toISOString()),
  ];
  const packer = new Encoder({ sequential: true });
  return [
    ...lists.map((records) => records.map((record) => encode(record))),
    nested.map((record) => encode(record, { stringref: true })),
    timed((ms) => ms).map((record) => Buffer.from(packer.encode(record))),
  ].map((records) => Buffer.concat(records));
}

/** `ByteEdit` in stripes.cpp. It adds 1 to a byte. */
function edit(target, offset) {
  const bytes = Buffer.of(target, 1, 0, 0, 1, 0);
  bytes.writeInt16LE(offset, 2);
  return bytes;
}

/** Nothing writes the older summaries any more. */
const OLDER = ['summarized.cbor', 'summarized-2.cbor', 'worded.cbor'];

export default function seeds() {
  const kinds = {
    r: recordSeeds(),
    e: [Buffer.alloc(0), ...range(16, (n) => Buffer.concat([edit(n, 5 + n), edit(n + 1, -2)]))],
    f: OLDER.map((name) => readFileSync(new URL(`../frozen/${name}`, import.meta.url))),
  };
  return Object.entries(kinds).flatMap(([kind, inputs]) =>
    inputs.map((input) => Buffer.concat([Buffer.from(kind), input])),
  );
}
