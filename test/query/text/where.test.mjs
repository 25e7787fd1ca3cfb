// Conditions as text, against plain JavaScript and against the rules of the release.
import { messageNaming, openSequence, parseDuration, parseMoment, parseWhere } from 'cborseek';
import fc from 'fast-check';
import { coded, seeded } from '../../support/index.mjs';
import { unsealed } from '../../support/logs.mjs';

const positionsIn = (records, where, options) =>
  Array.from(
    openSequence(unsealed(records))
      .query({ where, ...options })
      .entries(),
    ([position]) => position,
  );
const positionsWhere = (records, holds) => [...records.keys()].filter((n) => holds(records[n]));

test('a generated condition, printed and parsed, selects what plain JavaScript does', () => {
  const TEXTS = ['x', 'xy', 'y z', 'x and y', 'a=b', '(x)', 'x,y', 'not x', "it's", 'é'];
  const RANKS = { debug: 1, info: 2, warn: 3, error: 4 };
  const path = fc.constantFrom('a', 'b', 'order', 'notes');
  const text = fc.constantFrom(...TEXTS);
  const number = fc.constantFrom(-1, 0, 2.5, 7);
  const field = fc.oneof(text, number);
  const level = fc.constantFrom('debug', 'INFO', 'Warning', 'error', 20, 40, 50);
  const record = fc.record(
    { a: field, b: field, order: field, notes: field, level },
    { requiredKeys: [], noNullPrototype: true },
  );
  const rankOf = (value) =>
    typeof value === 'number' ? value / 10 - 1 : RANKS[value?.toLowerCase().replace('ing', '')];
  const spelled = (value) =>
    typeof value === 'number' || /^\p{L}+$/u.test(value) ? String(value) : `"${value}"`;
  const ORDERS = {
    '<': (a, b) => a < b,
    '<=': (a, b) => a <= b,
    '>': (a, b) => a > b,
    '>=': (a, b) => a >= b,
  };
  const SEEKS = {
    '^=': (a, b) => a.startsWith(b),
    '*=': (a, b) => a.includes(b),
    '~=': (a, b) => new RegExp(b).test(a),
  };
  const order = fc.constantFrom(...Object.keys(ORDERS));
  const space = fc.constantFrom('', ' ');

  // Each node is its text, its meaning, and how tightly it binds.
  const leaf = fc
    .oneof(
      path.map((key) => [`${key}?`, (r) => key in r]),
      fc
        .tuple(path, fc.boolean(), fc.array(field, { minLength: 1, maxLength: 3 }), space)
        .map(([key, not, values, gap]) => {
          const written = values.map(spelled).join(`,${gap}`);
          return [
            `${key}${gap}${not ? '!' : ''}=${gap}${written}`,
            (r) => (values.includes(r[key]) || r[key] === written) !== not,
          ];
        }),
      fc
        .tuple(path, order, number)
        .map(([key, sign, bound]) => [
          `${key}${sign}${bound}`,
          (r) => typeof r[key] === 'number' && ORDERS[sign](r[key], bound),
        ]),
      fc
        .tuple(path, fc.boolean(), fc.constantFrom(...Object.keys(SEEKS)), text)
        .map(([key, not, sign, value]) => [
          `${key}${not ? '!' : ''}${sign}${spelled(value)}`,
          (r) => (typeof r[key] === 'string' && SEEKS[sign](r[key], value)) !== not,
        ]),
      fc
        .tuple(order, fc.constantFrom(...Object.keys(RANKS)))
        .map(([sign, name]) => [
          `level${sign}${name}`,
          (r) => ORDERS[sign](rankOf(r.level), RANKS[name]),
        ]),
    )
    .map((node) => [...node, 3]);
  const within = ([written, , own], binding) => (own < binding ? `(${written})` : written);
  const { node } = fc.letrec((tie) => ({
    node: fc.oneof(
      { maxDepth: 4 },
      leaf,
      tie('node').map((one) => [`not ${within(one, 2)}`, (r) => !one[1](r), 2]),
      tie('node').map((one) => [`( ${one[0]} )`, one[1], 3]),
      fc
        .tuple(tie('node'), fc.constantFrom(' and ', ' AND ', ' && ', '&&'), tie('node'))
        .map(([a, joint, b]) => [
          within(a, 1) + joint + within(b, 1),
          (r) => a[1](r) && b[1](r),
          1,
        ]),
      fc
        .tuple(tie('node'), fc.constantFrom(' or ', ' || '), tie('node'))
        .map(([a, joint, b]) => [a[0] + joint + b[0], (r) => a[1](r) || b[1](r), 0]),
    ),
  }));
  fc.assert(
    fc.property(
      fc.array(record, { minLength: 8, maxLength: 20 }),
      node,
      (records, [written, holds]) => {
        expect([written, positionsIn(records, parseWhere(written))]).toEqual([
          written,
          positionsWhere(records, holds),
        ]);
      },
    ),
    seeded(1500),
  );
});

/** The filter that the release made of one comparison, on a field that is no level. */
function asReleased(path, operator, value) {
  const text = /^(["'])(.*)\1$/s.exec(value)?.[2] ?? value;
  if (operator === '^=') return { [path]: { $startsWith: text } };
  if (operator === '*=') return { [path]: { $contains: text } };
  const isNumber = /^-?(0|[1-9]\d*)(\.\d+)?$/.test(value);
  const typed = isNumber || ['true', 'false', 'null'].includes(value) ? [JSON.parse(value)] : [];
  const ordering = { '>': '$gt', '>=': '$gte', '<': '$lt', '<=': '$lte' }[operator];
  if (ordering) return { [path]: { [ordering]: typed[0] ?? text } };
  return { [path]: { [operator === '!=' ? '$nin' : '$in']: [text, ...typed] } };
}

test('a condition that the release took matches the records that it matched', () => {
  const PIECES = [
    'x',
    'Y',
    ' ',
    '7',
    '.5',
    '-',
    '/',
    ':',
    '(',
    ')',
    '|',
    '*',
    '?',
    '!',
    '\\',
    ' and x',
    ' or y',
    'not ',
    ',',
    '"',
    "'",
    'true',
    'é',
  ];
  const raw = fc
    .array(fc.constantFrom(...PIECES), { maxLength: 5 })
    .map((pieces) => pieces.join(''));
  const operator = fc.constantFrom('=', '==', '!=', '<', '<=', '>', '>=', '^=', '*=');
  const quote = fc.constantFrom('', '"', "'");
  fc.assert(
    fc.property(
      fc.constantFrom('a', 'user name', '/a b'),
      operator,
      quote,
      raw,
      fc.array(raw, { maxLength: 5 }),
      (path, sign, mark, inner, others) => {
        const value = mark ? mark + inner + mark : inner.trim();
        // These are now syntax: a list, a field's presence after `and` or `or`, and a quote that is left open.
        const isList = value.includes(',') && (!mark || inner.includes(mark));
        fc.pre(
          !/ (and|or) [^ ]+\?/.test(value) &&
            !(sign === '!=' && isList) &&
            (mark !== '' || !/^["']/.test(value)),
        );
        const stored = [inner, value, ...others, `${inner}x`, 7, 7.5, true, null];
        const records = [{}, ...stored.map((one) => ({ [path.replace('/', '')]: one }))];
        const before = positionsIn(records, asReleased(path, sign, value));
        const now = positionsIn(records, parseWhere(path + sign + value), { numericText: true });
        const gains = isList || /^-?[\d.]+$/.test(value);
        expect([path + sign + value, gains ? now.filter((n) => before.includes(n)) : now]).toEqual([
          path + sign + value,
          before,
        ]);
      },
    ),
    seeded(3000),
  );
});

test.each([
  ['level=notice', [3]],
  ['level=info', [2, 3]],
  ['level="error"', [0]],
  ['level=ERR', [0, 1, 4]],
  ['severity>=error', [4]],
  ['{"level":{"$gte":"error","$ne":"fatal"}}', [0, 1, 4]],
  ['{"$or":[{"level":{"$in":["ERROR","loud"]}}]}', [0, 1, 4, 5]],
  ['level=“error”', [0]],
  ['!severity? and level!=error,info', [5]],
])('%s', (text, positions) => {
  const records = [
    ...['error', 50, 'INFO', 'NOTICE'].map((level) => ({ level })),
    { severity: 'Error' },
    { level: 'loud' },
  ];
  expect(positionsIn(records, parseWhere(text))).toEqual(positions);
});

test.each([
  ['status', /a comparison .* is expected/],
  ['(a=1', /bracket is not closed/],
  ['(a=1) b=2', /must follow/],
  ['a=1 and', /must follow/],
  ['a="x', /quote is not closed/],
  ['a and b=1', /no field/],
  ['a=~x', /the operators are/],
  ['=1', /a field must come/],
  ['{"a":', /not JSON/],
])('%s is refused', (text, message) => {
  expect(() => parseWhere(text)).toThrow(
    coded('ERR_INVALID_ARGUMENT', { message: expect.stringMatching(message) }),
  );
});

test.each(['('.repeat(10_000), 'a'.repeat(2 ** 21)])('text past the limits is refused', (text) => {
  expect(() => parseWhere(text)).toThrow(coded('ERR_LIMIT'));
});

test.each([
  ['a=x*', /no wildcards.*a\^=x/],
  ['a=x|y', /a=a,b/],
  ['a=x or y', /each side/],
  ['a=1 b=2', /join conditions/],
  ['a=1,000', /without commas/],
  ['a!=[x,y]', /a=a,b/],
])('%s is doubted, unless a record has that text', async (text, message) => {
  const doubtsOn = (a) =>
    openSequence(unsealed([{ a }]))
      .query({ where: parseWhere(text) })
      .diagnose();
  expect(await doubtsOn('z')).toMatchObject([
    { reason: 'syntax', message: expect.stringMatching(message) },
  ]);
  expect(await doubtsOn(text.replace(/^a!?=/, ''))).toEqual([]);
});

test('durations and moments', () => {
  expect(
    ['1h30m', '1w', '2 days', '1 hour 5 min', '5', 'h', '1y'].map((text) => parseDuration(text)),
  ).toEqual([5_400_000, 604_800_000, 172_800_000, 3_900_000, undefined, undefined, undefined]);
  const timeZone = 'Pacific/Kiritimati';
  const shown = (time) => time.toLocaleString('sv-SE', { timeZone });
  const [earliest, today, latest] = [new Date(), parseMoment('today', { timeZone }), new Date()];
  expect([earliest, latest].map((now) => `${shown(now).slice(0, 10)} 00:00:00`)).toContain(
    shown(today),
  );
  expect(shown(parseMoment('yesterday 12:02', { timeZone })).slice(11)).toBe('12:02:00');
  expect(Math.round((latest - parseMoment('1 hour ago')) / 600_000)).toBe(6);
  expect(parseMoment('@1735689615')).toEqual(new Date(1_735_689_615_000));
  expect(parseMoment('25:00')).toBeUndefined();
});

test('an error carries its option and its remedy', async () => {
  const log = openSequence(unsealed([{ n: 1 }, { n: 2 }]));
  const error = await log
    .query()
    .aggregate({ by: ['n'], maxGroups: 1 })
    .catch((thrown) => thrown);
  expect(error).toMatchObject({
    option: 'maxGroups',
    remedy: 'narrow the query, or raise `maxGroups`',
  });
  expect(messageNaming(error, 'the limit')).toBe(
    'there are more than 1 groups; narrow the query, or raise the limit',
  );
});
