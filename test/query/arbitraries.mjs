// Records and filters over few keys and few values, so that filters often match.
import fc from 'fast-check';

const TIME = Date.UTC(2025, 0, 1);

function vocabulary({ scalars, keys, paths, extraOperators, nestedArrays }) {
  const scalar = fc.constantFrom(...scalars);
  const mapOf = (value) =>
    fc.dictionary(fc.constantFrom(...keys), value, { maxKeys: 4, noNullPrototype: true });
  const arrayOf = (value) => fc.array(value, { maxLength: 3 });
  const leaf = fc.oneof(scalar, scalar, arrayOf(scalar));
  const inner = nestedArrays ? fc.oneof(leaf, mapOf(leaf), arrayOf(leaf)) : scalar;
  const record = mapOf(fc.oneof(leaf, mapOf(leaf), arrayOf(mapOf(inner))));
  const path = fc.constantFrom(...paths);

  const withOperator = (names, operand) =>
    fc.tuple(fc.constantFrom(...names), operand).map(([name, value]) => ({ [name]: value }));
  const operator = fc.oneof(
    withOperator(['$eq', '$ne'], scalar),
    withOperator(['$gt', '$gte', '$lt', '$lte'], scalar),
    withOperator(['$gt', '$gte', '$lt', '$lte'], scalar),
    withOperator(['$in', '$nin'], arrayOf(scalar)),
    withOperator(['$exists'], fc.boolean()),
    ...extraOperators.map((make) => withOperator(...make({ leaf, mapOf, arrayOf }))),
  );
  const operators = fc.oneof(
    operator,
    fc.tuple(operator, operator).map(([first, second]) => ({ ...first, ...second })),
    withOperator(['$not'], operator),
  );
  const conditions = fc.dictionary(path, fc.oneof(scalar, operators, operators), {
    minKeys: 1,
    maxKeys: 2,
  });
  const combined = (filter) =>
    withOperator(['$and', '$or', '$or', '$nor'], fc.array(filter, { minLength: 1, maxLength: 3 }));
  const where = fc.oneof(conditions, combined(fc.oneof(conditions, combined(conditions))));
  return { record, where, path };
}

/** What MongoDB and this library both have. */
export const common = vocabulary({
  scalars: [
    0,
    1,
    -1,
    2.5,
    5,
    9,
    1e10,
    '',
    'a',
    'ab',
    'error',
    'a rather long text'.repeat(2),
  ].concat([true, false, null]),
  keys: ['a', 'b', 'level'],
  paths: ['a', 'b', 'level', 'a.b', 'b.level', 'a.0', 'b.1.a', 'absent'],
  extraOperators: [],
  nestedArrays: false,
});

/** Also bigints, NaN, times in every form, bytes, text beyond ASCII, dotted keys and nested arrays. */
export const full = vocabulary({
  scalars: [
    ...[0, -0, 1, 1n, -1, 2.5, 9, NaN, Infinity, -Infinity, 2 ** 53, 2n ** 53n + 1n, 2n ** 53n],
    ...[2 ** 64, 2n ** 64n, 2n ** 64n - 1n, -(2 ** 64), -(2n ** 64n), -(2n ** 64n) - 1n],
    ...[
      -(2 ** 70),
      -(2n ** 70n),
      2n ** 70n + 1n,
      TIME,
      TIME + 1,
      new Date(TIME),
      new Date(TIME + 1),
    ],
    ...['2025-01-01T00:00:00Z', '2025-01-01T01:00:00.001+01:00', '', 'a', 'ab', 'error', 'é'],
    ...['\uffff', '😀', 'a rather long text'.repeat(9), true, false, null],
    ...[Uint8Array.of(), Uint8Array.of(97)],
  ],
  keys: ['a', 'b', 'level', 'a.b', 'b.a'],
  paths: ['a', 'b', 'level', 'a.b', 'a.b.a', 'b.level', 'b.a', 'a.0', 'a.-1', 'b.1.a', 'absent'],
  extraOperators: [
    () => [['$startsWith', '$contains'], fc.constantFrom('', 'a', 'rr', 'é', 'long')],
    ({ leaf, mapOf, arrayOf }) => [['$eq', '$ne'], fc.oneof(leaf, mapOf(leaf), arrayOf(leaf))],
  ],
  nestedArrays: true,
});
