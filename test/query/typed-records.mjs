// Records with every type that a column can have, and the values at the edges of each.
import { Tagged } from 'cborseek';

const T0 = Date.UTC(2025, 0, 1);
const pick = (n, values) => values[n % values.length];

export const typedRecord = (n) => ({
  n,
  real: pick(n, [NaN, -0, 0, 1.5, Infinity, -Infinity, 3]),
  signed: pick(n, [-(2n ** 63n), 2n ** 63n - 1n, null]),
  unsigned: pick(n, [2n ** 63n, 2n ** 64n - 1n, 0]),
  price: pick(n, [new Tagged(4, [-2, 1999]), new Tagged(4, [-3, -5]), 7, -(2n ** 70n), 0]),
  at: new Date(T0 + 1001 * n),
  nanos: new Tagged(0, `2025-01-01T00:00:00.${String(n + 1).padStart(9, '0')}Z`),
  ...(n % 4 > 0 && { text: pick(n, ['', 'é😀\0', 'plain']) }),
  bytes: pick(n, [Uint8Array.of(), Uint8Array.of(0, 255)]),
  list: pick(n, [[], [1, null, 3], null]),
  nested: pick(n, [{ flag: n % 2 === 0, rows: [{ id: 'a' }, {}] }, {}, null]),
  mixed: pick(n, [1, 'one', { deep: [NaN] }]),
});
