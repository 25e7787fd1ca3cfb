import { Encoder } from 'cbor-x';
import { buildIndex, encode, encodeIndexed, Keyword, Tagged } from 'cborseek';

const rows = Array.from({ length: 40 }, (_, i) => ({ name: `name ${i % 5}`, n: [i, 1] }));
const odd = [
  new Int16Array([1, -2]),
  new Map([[new Keyword('id'), 1]]),
  new Tagged(27, ['a/B', { x: 1.5 }]),
];

/** Every file has rows at 0 and `odd` at 1. */
const patches = [
  [{ op: 'replace', path: '/0/3/n/0', value: { a: 'name 1' } }],
  [
    { op: 'remove', path: '/0/0' },
    { op: 'add', path: '/0/20/a', value: [] },
    { op: 'test', path: '/0/20/a', value: [] },
  ],
  [
    { op: 'move', from: '/0/7', path: '/1/1/b' },
    { op: 'copy', from: '/1/0/1', path: '/1/0/-' },
    { op: 'remove', path: '/1/2/x' },
  ],
];
const pokes = [
  [[0, 3, 'name'], 'name 9'],
  [[1, 0, -1], 7],
  [
    [0, 30, 'n'],
    [2, 300],
  ],
];

export default function seeds() {
  const items = [rows, odd, { name: 'last', n: 0 }];
  const records = new Encoder({ sequential: true });
  const options = [
    { stride: 3, indexMin: 2 },
    { profile: 'archival' },
    { shapes: true },
    { stringref: true, shapedMaps: true },
  ];
  const files = [
    ...options.map((some) => encodeIndexed(items, some)),
    buildIndex(Buffer.concat(items.map((item) => encode(item))), { indexMin: 0, checksums: true }),
    // A poke voids its stripe.
    buildIndex(Buffer.concat(items.map((item) => encode(item))), { summarize: ['name'] }),
    buildIndex(Buffer.concat([rows, [], rows[0]].map((item) => Buffer.from(records.encode(item))))),
    Buffer.concat([items, patches[0], patches[2]].map((item) => encode(item))),
    // Indefinite lengths, which our encoder never writes.
    Buffer.from('9f9f000000bf616e9f01ffffff80ff', 'hex'),
  ];
  return files.flatMap((file) =>
    patches.map((patch, i) => Buffer.concat([...[patch, ...pokes[i]].map((x) => encode(x)), file])),
  );
}
