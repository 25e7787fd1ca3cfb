import { range } from '../support/index.mjs';

const value = { a: [[1, -2.5e-3, 'é😀\n\u0001', { b: null }], true], wide: range(30) };

const texts = [
  `\ufeff${JSON.stringify(value)}\r\n{"n":\n\n{"k":1,"k":-18446744073709551617}\n404 no\n`,
  `${JSON.stringify(value, null, 1)}\n"\\ud83d\\ude00\\udc00"`,
  JSON.stringify([value, 1e300], null, 1),
  'web-1  | {"prefix":1}\n[pod/a/b] 2024-03-01T12:00:00Z up {\n2024-03-01T12:00:00Z {"a":[{"b":[1]}]}',
  `{${range(140, (i) => `"${i % 130}":0`)}}`,
];

/** The first byte chooses the layout, skipping, how the input ends and the size of the chunks. */
export default () =>
  texts.flatMap((text) =>
    range(32, (n) => Buffer.concat([Uint8Array.of(n + 32 * (n % 3)), Buffer.from(text)])),
  );
