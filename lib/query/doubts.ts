// Explains why a query's answer may mislead. A condition that meets the wrong type matches nothing,
// and the empty result would look like a real answer.
import { isPlainObject } from '../codec/shapes';
import { Tagged } from '../codec/values';
import { isBytes } from '../core/arguments';
import type { Advice } from '../core/errors';
import type { OperandType } from './operands';
import type { Sort } from './profile';
import { FIELD_OPTIONS, roleOf } from './rules';
import { likelyUnitOf, parseTime } from './times';

/**
 * A warning that a query's answer may not mean what it seems to, such as a filter on a field that
 * no record has.
 */
export interface Doubt extends Advice {
  /** The path of the field that the warning is about. */
  path: string;
  /** How the query uses the field. */
  role: 'condition' | 'column' | 'group' | 'metric';
  /**
   * The kind of problem.
   *
   * - `'absent'`: no record has the field.
   *
   * - `'type'`: values have a type that the query cannot use.
   *
   * - `'zone'`: timestamps have no zone.
   *
   * - `'unit'`: numbers seem to count another unit of time.
   *
   * - `'precision'`: stored floats are too narrow to equal the operand.
   *
   * - `'hidden'`: the field is inside a tag, or under byte-string keys.
   *
   * - `'equal keys'`: a map has the same key twice.
   *
   * - `'rows'`: the log's only record is an array of rows.
   *
   * - `'no time'`: some records have no time.
   *
   * - `'level'`: a level cannot be ranked.
   *
   * - `'syntax'`: a value in a typed condition looks like mistaken syntax.
   */
  reason:
    | 'no time'
    | 'level'
    | 'syntax'
    | 'absent'
    | 'type'
    | 'zone'
    | 'unit'
    | 'precision'
    | 'hidden'
    | 'equal keys'
    | 'rows';
  /** The number of examined values that have the problem, or of records if they lack the field. */
  count: number;
  /** The number of records that were examined. */
  records: number;
  /** Whether every record was examined, and not only a sample. */
  complete: boolean;
  /** One of the values that have the problem. */
  example?: unknown;
  /** A sentence that describes the problem and says what would work. */
  message: string;
}

/** @internal A field that a query reads, and the types that it can use. With none, any will do. */
export interface Need extends Pick<Doubt, 'path' | 'role'> {
  types: readonly OperandType[];
  operands: readonly unknown[];
  /** The operands of `$gt`, `$gte`, `$lt` and `$lte`. */
  bounds: readonly unknown[];
  numericText?: boolean;
  /** For a role: the field that the query names. */
  field?: string;
}

/** @internal The values at one path, by their sort. */
export interface Census {
  records: number;
  tallies: Map<Sort, { count: number; example: unknown }>;
}

/** What each sort of value is called, and the operands that it can meet. */
const SORTS = new Map<Sort, [string, ...OperandType[]]>([
  ['number', ['numbers', 'number', 'time']],
  ['narrowFloat', ['numbers', 'number', 'time']],
  ['otherUnit', ['numbers', 'number']],
  ['text', ['text', 'text']],
  ['quotedNumber', ['text', 'text']],
  ['quotedTime', ['text', 'text', 'time']],
  ['timeText', ['text', 'text', 'time']],
  ['zoneless', ['text', 'text']],
  ['bytes', ['byte strings', 'bytes']],
  ['uuid', ['UUIDs', 'bytes']],
  ['boolean', ['booleans', 'boolean']],
  ['time', ['dates', 'time']],
  ['timeMap', ['maps', 'time', 'container']],
  ['map', ['maps', 'container']],
  ['array', ['arrays', 'container']],
  ['tag', ['tagged', 'container']],
]);

const WANTED: Record<OperandType, string> = {
  number: 'a number',
  text: 'text',
  bytes: 'bytes',
  boolean: 'a boolean',
  time: 'a time',
  container: 'an array or a map',
};

/** The tags that an import from CBOR rewrites. */
const REWRITTEN = new Map<unknown, string>([
  ...[28, 29].map((tag): [number, string] => [tag, 'a shared value']),
  ...[52, 54, 260, 261].map((tag): [number, string] => [tag, 'a network address']),
  [262, 'embedded JSON'],
  [263, 'hexadecimal text'],
]);
const REWRITE = '`cborseek import --from cbor`';
const DAY_OR_MONTH_FIRST = /^\[?\d\d?[./-]\d\d?[./-]\d\d/;
/** Text such as `2024-03` is in order with RFC 3339 times. */
const STARTS_WITH_YEAR = /^\d{4}(?:-|$)/;
const SHOWN_LENGTH = 48;

type Finding = Pick<Doubt, 'reason' | 'count' | 'example' | 'message' | keyof Advice>;
/** A reason, and what follows the example in the message. */
type Objection = [reason: Doubt['reason'], cause: string, remedy?: string, option?: string];

const grouped = (count: number): string => count.toLocaleString('en-US');

/** @internal `filtered` is whether the census is of a filter's matches. */
export function doubtsAbout(
  need: Need,
  { records, tallies }: Census,
  { complete, filtered }: { complete: boolean; filtered: boolean },
): Doubt[] {
  const { path, role } = need;
  // Only on demand, since `toLocaleString` loads the locale data.
  const among = (): string =>
    `${complete ? '' : 'a sample of '}${grouped(records)} record${records === 1 ? '' : 's'}`;
  const rank = ([sort]: [Sort, unknown]): number => [...SORTS.keys()].indexOf(sort);
  const sorted = [...withTextsJoined(tallies, need)].sort((a, b) => rank(a) - rank(b));
  const findings = sorted.flatMap(([sort, { count, example }]): Finding | [] => {
    const found = (...[reason, cause, remedy, option]: Objection): Finding => ({
      reason,
      count,
      example,
      message: remedy === undefined ? cause : `${cause}; ${remedy}`,
      ...(remedy !== undefined && { remedy }),
      ...(option !== undefined && { option }),
    });
    if (sort === 'missing') {
      const obstacle = obstacleOn(path, example);
      if (obstacle)
        return found(
          'hidden',
          `${path} cannot be found in ${grouped(count)} of ${among()}: ${obstacle}`,
          `${REWRITE} fixes that`,
        );
      const special = roleOf(path) === path ? path : undefined;
      const option = special && FIELD_OPTIONS[special];
      const remedy = option ? `name the field with \`${option}\`` : remedyForAbsent(path);
      if (count + (tallies.get('emptyMap')?.count ?? 0) < records) {
        if (roleOf(path) !== '$time' || need.operands.length === 0) return [];
        const left =
          count === 1 ? 'has no time, and is left out' : 'have no time, and are left out';
        return found(
          'no time',
          `${grouped(count)} of ${among()} ${left}`,
          option && remedy,
          option,
        );
      }
      const where = complete ? 'record' : `record in ${among()}`;
      const field = special
        ? `a ${special.slice(1)} under a name that loggers use`
        : `a field ${fieldOf(path)}`;
      return found(
        'absent',
        `no ${filtered ? 'matching ' : ''}${where} has ${field}`,
        remedy,
        option,
      );
    }
    if (sort === 'repeated')
      return found(
        'equal keys',
        `some records have the key ${shown(example)} twice, and ${path} finds the first`,
        `${REWRITE} keeps the last`,
      );

    const [reason, cause, ...advice] =
      objectionInRole(sort, example, need) ?? objectionTo(sort, example, need) ?? [];
    if (!reason) return [];
    const values = `${grouped(count)} value${count === 1 ? '' : 's'} in ${among()}`;
    const kind =
      SORTS.get(sort)?.[0] ??
      (typeof example === 'number' ? 'numbers' : typeof example === 'string' ? 'text' : 'values');
    return found(
      reason,
      `${fieldOf(path)} holds ${kind}, such as ${shown(example)} (${values}), ${cause}`,
      ...advice,
    );
  });
  return findings.map((finding) => ({ path, role, records, complete, ...finding }));
}

/** How a message names a path. */
function fieldOf(path: string): string {
  const role = roleOf(path);
  return role === path ? `the ${role.slice(1)}` : path.slice(role ? role.length + 1 : 0);
}

function remedyForAbsent(path: string): string {
  const plain = path.replace(/\.\*(?=\.|$)|\[\*?\]/g, '').replace(/\[(-?\d+)\]/g, '.$1');
  return plain === path
    ? '`cborseek info --fields` lists them'
    : `a path goes into arrays by itself, so write ${plain}`;
}

function objectionInRole(
  sort: Sort,
  example: unknown,
  { path, operands, field = '' }: Need,
): Objection | undefined {
  const role = roleOf(path);
  if (
    sort === 'earlyNumber' &&
    operands.some((time) => !(time instanceof Date) || time.getFullYear() > 1973)
  )
    return [
      'unit',
      'which are taken as milliseconds since 1970',
      'if they count another unit, give `timeUnit`',
      'timeUnit',
    ];
  if (sort !== 'unreadable' || example === null) return undefined;
  if (role === '$level') {
    const scale =
      typeof example === 'number'
        ? "which are not pino's numbers for levels"
        : 'which are not the names of known levels';
    return [
      'level',
      `${scale}, and cannot be ranked`,
      'quote a name to compare the stored text, or name another field with `levelField`',
      'levelField',
    ];
  }
  if (role !== '$time') return undefined;
  return objectionTo('text', example, {
    path: path === role ? field : fieldOf(path),
    role: 'condition',
    types: ['time'],
    operands: [],
    bounds: [],
  });
}

/** Where no text will do, all of it is one doubt, whose example is a quoted number if there is one. */
function withTextsJoined(
  tallies: Census['tallies'],
  { types, numericText }: Need,
): Census['tallies'] {
  if (numericText && types.includes('number'))
    tallies = new Map(
      [...tallies].filter(([sort]) => sort !== 'quotedNumber' && sort !== 'quotedTime'),
    );
  const sorts: Sort[] = ['quotedNumber', 'quotedTime', 'text', 'timeText', 'zoneless'];
  const [first, ...others] = sorts.filter((sort) => tallies.has(sort));
  if (first === undefined || types.includes('time')) return tallies;
  const joined = new Map(tallies);
  const count = others.reduce(
    (sum, sort) => sum + tallies.get(sort)!.count,
    tallies.get(first)!.count,
  );
  for (const sort of others) joined.delete(sort);
  return joined.set(first, { ...tallies.get(first)!, count });
}

/** @internal From the census of the empty path in a log of one record. */
export function rowsInOneRecord(census: Census | undefined): Doubt[] {
  const { count = 0, example } = census?.tallies.get('map') ?? {};
  const message = `the only record is an array of ${grouped(count)} rows; \`cborseek import --from cbor --items ''\` makes each a record`;
  return count < 2
    ? []
    : [
        {
          path: '',
          role: 'condition',
          reason: 'rows',
          count,
          records: 1,
          complete: true,
          example,
          message,
        },
      ];
}

function objectionTo(
  sort: Sort,
  example: unknown,
  { path, types, operands, bounds }: Need,
): Objection | undefined {
  const described = SORTS.get(sort);
  if (!described || types.length === 0) return undefined;
  const [name, ...met] = described;
  if (sort === 'narrowFloat') {
    const missed = operands.find(
      (one) =>
        typeof one === 'number' &&
        Math.fround(one) !== one &&
        !Number.isInteger(one) &&
        !Number.isNaN(one),
    );
    if (missed !== undefined) {
      const stored = Math.fround(missed as number);
      return [
        'precision',
        `which are floats of 32 bits or fewer; there ${shown(missed)} is stored as ${stored}, so compare with that`,
      ];
    }
  }
  const misordered = bounds.map((bound) => objectionToBound(bound, example)).find(Boolean);
  if (misordered) return misordered;
  if (types.some((type) => met.includes(type))) return undefined;

  if (types.includes('time')) {
    if (sort === 'zoneless')
      return ['zone', 'which has no zone and so is no time', 'give `timeZone`', 'timeZone'];
    if (sort === 'quotedNumber')
      return [
        'unit',
        'which is a time only if `timeUnit` says what it counts',
        undefined,
        'timeUnit',
      ];
    if (sort === 'otherUnit') {
      const unit = likelyUnitOf(example) ?? 's';
      return [
        'unit',
        `which look like times in ${unit}`,
        `leave \`timeUnit\` out, or make it ${unit}`,
        'timeUnit',
      ];
    }
    if (typeof example === 'string' && DAY_OR_MONTH_FIRST.test(example))
      return ['type', 'which is no time, since nothing says whether the day or the month is first'];
  }
  if (example instanceof Tagged && REWRITTEN.has(example.tag))
    return ['hidden', `which is ${REWRITTEN.get(example.tag)}`, `${REWRITE} fixes that`];
  const passed = `which ${name === 'text' || name === 'tagged' ? 'is' : 'are'} passed over where ${types.length > 3 ? 'a value with an order' : types.map((type) => WANTED[type]).join(' or ')} is wanted`;
  if ((sort === 'quotedNumber' || sort === 'quotedTime') && types.includes('number'))
    return ['type', passed, 'a quoted number is text, unless `numericText` is set', 'numericText'];
  return ['type', passed, wayRound(sort, example, path, types)];
}

/** A bound that is no time, or a time in another unit, lies on one side of every time. */
function objectionToBound(bound: unknown, example: unknown): Objection | undefined {
  if (typeof bound === 'string' && typeof example === 'string') {
    if (!parseTime(example) || parseTime(bound) || STARTS_WITH_YEAR.test(bound)) return undefined;
    return ['type', `which is a time, and ${shown(bound)} is not`, 'compare it with a time'];
  }
  const [unit, unitOfBound] = [likelyUnitOf(example), likelyUnitOf(bound)];
  if (!unit || !unitOfBound || unit === unitOfBound) return undefined;
  return [
    'unit',
    `which look like times in ${unit}, and ${shown(bound)} like one in ${unitOfBound}`,
  ];
}

function wayRound(
  sort: Sort,
  example: unknown,
  path: string,
  types: readonly OperandType[],
): string | undefined {
  if (isPlainObject(example) && Object.keys(example).length > 0 && path !== '') {
    const fits = (key: string): boolean =>
      (typeof example[key] === 'string') === types.includes('text');
    const keys = Object.keys(example).sort((a, b) => Number(fits(b)) - Number(fits(a)));
    const inner = keys.slice(0, 4).map((key) => path + (path.startsWith('/') ? '/' : '.') + key);
    return `name a field within, such as ${inner.join(' or ')}`;
  }
  if (sort === 'bytes' && types.includes('text'))
    return `${REWRITE} makes text of them, if the keys are byte strings too`;
  return sort === 'uuid' ? 'only a whole UUID equals one' : undefined;
}

/** What keeps a path from going on in a record, if an import could mend that. */
function obstacleOn(path: string, record: unknown): string | undefined {
  let value = record;
  for (const segment of path.startsWith('/') ? path.slice(1).split('/') : path.split('.')) {
    if (value instanceof Tagged && REWRITTEN.has(value.tag))
      return `it lies within tag ${value.tag}, which is ${REWRITTEN.get(value.tag)}`;
    if (value instanceof Map && [...value.keys()].some(isBytes))
      return 'keys are stored as byte strings';
    value =
      value instanceof Map
        ? value.get(segment)
        : isPlainObject(value) || Array.isArray(value)
          ? (value as Record<string, unknown>)[segment]
          : undefined;
  }
  return undefined;
}

function shown(value: unknown): string {
  if (value instanceof Tagged) return value.tag === 4 ? 'a decimal' : `tag ${value.tag}`;
  if (isBytes(value))
    return `h'${Buffer.from(value.subarray(0, SHOWN_LENGTH / 2)).toString('hex')}'`;
  const exact = (_: string, part: unknown): unknown =>
    typeof part === 'bigint' ? String(part) : part;
  const text =
    typeof value === 'number' || typeof value === 'bigint' || value === undefined
      ? String(value)
      : JSON.stringify(value, exact);
  return text.length > SHOWN_LENGTH ? `${text.slice(0, SHOWN_LENGTH)}…` : text;
}
