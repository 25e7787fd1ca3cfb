import { Encoder } from 'cbor-x';
import { buildIndex, encode, encodeIndexed, Keyword, Tagged } from 'cborseek';

const rows = Array.from({ length: 80 }, (_, i) => ({ name: `name ${i % 5}`, n: [i] }));
const document = {
  rows,
  byName: Object.fromEntries(rows.map((_, i) => [`k${100 + i}`, i])),
  odd: [new Int16Array([1, -2]), new Keyword('id'), new Tagged(27, ['a/B', { x: 1.5 }])],
  keys: new Map([
    [[1, { a: 2 }], new Date(0)],
    [2n ** 70n, 'größe'],
  ]),
};

export default function seeds() {
  const records = new Encoder({ sequential: true });
  const options = [
    { stride: 3 },
    { profile: 'archival' },
    { shapes: true },
    { stringref: true, shapedMaps: true },
  ];
  return [
    ...options.map((some) => encodeIndexed(document, some)),
    buildIndex(Buffer.concat(rows.map((row) => encode(row))), { stride: 4 }),
    buildIndex(Buffer.concat(rows.map((row) => Buffer.from(records.encode(row))))),
    // Indefinite lengths, which our encoder never writes.
    Buffer.from('bf61619f0102ff61627f61616162ffff5f4101ff', 'hex'),
  ];
}
