// Looking into one large value, against decoding it.
import { decode, encode, encodeIndexed, openDocument } from '../../dist/bundle/index.js';
import { compare } from '../harness/comparison.mjs';
import { quick, randomPositions, range } from '../harness/data.mjs';
import { microRace } from '../harness/measure.mjs';
import { costGoal, speedGoal, timings } from '../harness/report.mjs';

const customer = (i) => ({
  name: `Customer number ${i}`,
  email: `customer${i}@example.com`,
  balance: 17 * i,
  address: { street: `${i} Long Harbour Road`, city: 'Port Example', zip: `${10000 + i}` },
  orders: range(6, (k) => ({ id: 1000 * i + k, total: 9.5 * k + 0.25 })),
  note: 'Prefers delivery in the morning, and an invoice on paper.',
});
const customers = encodeIndexed(
  Object.fromEntries(range(200, (i) => [`c${1000 + i}`, customer(i)])),
  { profile: 'archival' },
);
const { root, offsets } = openDocument(customers);

const leaf = await microRace({
  decode: () => decode(customers).c1137.address.city,
  cursor: () => root.get('c1137', 'address', 'city').value(),
});
const count = await microRace({
  decode: () => Object.keys(decode(customers)).length,
  cursor: () => offsets.length(offsets.root),
});
const column = await microRace({
  decode: () => Object.values(decode(customers)).reduce((sum, { balance }) => sum + balance, 0),
  cursor() {
    let sum = 0;
    for (const one of root) sum += one.get('balance').value();
    return sum;
  },
});

const withBlob = encodeIndexed({ name: 'scan', blob: new Uint8Array(2 ** 20).fill(7), pages: 3 });
const blobRoot = openDocument(withBlob).root;
const blob = await microRace({
  decode: () => decode(withBlob).blob.length,
  cursor: () => blobRoot.get('blob').length,
});
timings({
  'One leaf': leaf,
  'The count': count,
  'A field of each': column,
  'Locating 1 MiB': blob,
});

async function raceLookUps(size) {
  const keyOf = (i) => `key${10_000_000 + 2 * i}`;
  const array = openDocument(encodeIndexed(range(size, (i) => 1_000_000 + i))).root;
  const map = openDocument(
    encodeIndexed(new Map(range(size, (i) => [keyOf(i), i])), { profile: 'archival' }),
  ).root;
  const positions = [...randomPositions(20_000, size)];
  const flat = (texts) => JSON.parse(JSON.stringify(texts));
  const [present, absent] = [
    flat(positions.map(keyOf)),
    flat(positions.map((i) => keyOf(i + 0.5))),
  ];
  return microRace(
    {
      'An element of an array': () =>
        positions.every((i) => array.get(i).value() === 1_000_000 + i),
      'A hit in a sorted map': () =>
        present.every((key, n) => map.get(key).value() === positions[n]),
      'A miss in a sorted map': () => absent.every((key) => map.get(key) === undefined),
    },
    { per: positions.length },
  );
}
const largeSize = quick ? 100_000 : 1_000_000;
const [small, large] = [await raceLookUps(10_000), await raceLookUps(largeSize)];
timings({ '10,000 entries': small, [`${largeSize.toLocaleString('en-US')} entries`]: large });

const strings = JSON.parse(
  JSON.stringify(range(200_000, (i) => `a string that repeats, ${i % 100_000}`)),
);
const referenced = await microRace(
  { plain: () => encode(strings), stringref: () => encode(strings, { stringref: true }) },
  { answerOf: decode },
);

speedGoal('One leaf, against decoding', compare(leaf.cursor, leaf.decode), 75);
speedGoal('The count, against decoding', compare(count.cursor, count.decode), 1400);
speedGoal(
  'A field of every customer, against decoding',
  compare(column.cursor, column.decode),
  1.3,
);
speedGoal('Locating a 1 MiB byte string, against decoding', compare(blob.cursor, blob.decode), 600);
for (const name of Object.keys(large))
  costGoal(`${name}, the large one against the small`, compare(large[name], small[name]), 3);
costGoal(
  'Encoding 100,000 referenced strings, against plain strings',
  compare(referenced.stringref, referenced.plain),
  3,
);
