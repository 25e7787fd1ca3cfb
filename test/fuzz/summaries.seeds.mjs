import { buildIndex, encode, Keyword } from 'cborseek';

const mixed = [
  ...[null, NaN, true, -1, 1.5, 2n ** 70n, 'text', new Keyword('id'), new Uint8Array([255, 1])],
  ...[new Date(1500), '2025-01-01T00:00:00.123456789+01:00', [1, 9], { b: 1 }],
];

export default function seeds() {
  const columns = [
    mixed,
    // A long string leaves no tallies, so that a small input has ranges and a filter.
    [...mixed, 'long '.repeat(14)],
    Array.from({ length: 520 }, (_, i) => i % 200),
  ];
  return [
    ...columns.map((values) => values.map((a) => encode({ a }))),
    mixed.map((c) => encode({ a: 'again', b: [{ c }, { c: 'again' }] }, { stringref: true })),
  ].map((records) => buildIndex(Buffer.concat(records), { summarize: ['a', 'b.c'] }));
}
