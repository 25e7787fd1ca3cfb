// What docs/reference/queries.md says, as plain JavaScript over decoded values.
const RFC_3339 = /^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d+)?(Z|[+-]\d\d:\d\d)$/;

const isDate = (value) => Object.prototype.toString.call(value) === '[object Date]';
export const isMap = (value) => Object.prototype.toString.call(value) === '[object Object]';

/** Stands for a map in an array that lacks the field. */
const GAP = Symbol('gap');
const isValue = (value) => value !== GAP;

/** The values and gaps that a dotted path finds, and whether it went through an array. */
function walk(value, segments) {
  if (segments.length === 0) return { values: [value], spread: false };
  let found = { values: [], spread: false };
  if (isMap(value)) {
    for (let length = segments.length; length > 0 && !found.values.some(isValue); length--) {
      const key = segments.slice(0, length).join('.');
      if (Object.hasOwn(value, key)) found = walk(value[key], segments.slice(length));
    }
  } else if (Array.isArray(value) && /^-?\d+$/.test(segments[0])) {
    const element = value.at(Number(segments[0]));
    if (element !== undefined) return walk(element, segments.slice(1));
  } else if (Array.isArray(value)) {
    const within = value.filter(isMap).map((element) => walk(element, segments).values);
    return { values: within.flatMap((some) => (some.length > 0 ? some : [GAP])), spread: true };
  }
  return found;
}

function find(record, segments, keepsGaps) {
  const { values, spread } = walk(record, segments);
  const kept = keepsGaps ? values.map((one) => (one === GAP ? null : one)) : values.filter(isValue);
  return { values: kept, spread };
}

const found = (record, path) => find(record, path.split('.')).values;

/** What conditions and metrics read. */
export const valuesAt = (record, path) => found(record, path).flat();

/** What `select` and `by` give. */
export function fieldAt(record, path, keepsGaps = false) {
  const { values, spread } = find(record, path.split('.'), keepsGaps);
  return spread && values.length > 0 ? values : values[0];
}

const TYPES = ['null', 'number', 'string', 'bytes', 'boolean', 'date', 'other'];

export function typeOf(value) {
  if (value === null) return 'null';
  if (typeof value === 'bigint') return 'number';
  if (typeof value !== 'object') return typeof value;
  return isDate(value) ? 'date' : ArrayBuffer.isView(value) ? 'bytes' : 'other';
}

/** Negative, zero or positive; NaN where the values have no order. */
function compare(left, right) {
  const type = typeOf(left);
  if (type !== typeOf(right) || type === 'other') return NaN;
  if (type === 'string' || type === 'bytes')
    return Buffer.compare(Buffer.from(left), Buffer.from(right));
  if (Number.isNaN(left) || Number.isNaN(right)) return Object.is(left, right) ? 0 : NaN;
  return left < right ? -1 : left > right ? 1 : 0;
}

/** The order of `min` and `max`. */
export const order = (left, right) =>
  TYPES.indexOf(typeOf(left)) - TYPES.indexOf(typeOf(right)) || compare(left, right);

function compareWith(value, operand) {
  if (!isDate(operand)) return compare(value, operand);
  if (typeOf(value) === 'number') return compare(value, operand.getTime());
  return compare(
    typeof value === 'string' && RFC_3339.test(value) ? new Date(value) : value,
    operand,
  );
}

export function same(left, right) {
  if (typeOf(left) !== 'other' || typeOf(right) !== 'other') return compare(left, right) === 0;
  const [ours, theirs] = [Object.entries(left), Object.entries(right)];
  return (
    Array.isArray(left) === Array.isArray(right) &&
    ours.length === theirs.length &&
    ours.every(([key, value], i) => key === theirs[i][0] && same(value, theirs[i][1]))
  );
}

function equals(record, path, operand) {
  const values = found(record, path);
  if (operand === null && values.length === 0) return true;
  return typeOf(operand) === 'other'
    ? [...values, ...values.flat()].some((value) => same(value, operand))
    : values.flat().some((value) => compareWith(value, operand) === 0);
}

function satisfies(record, path, operators) {
  return Object.entries(operators).every(([operator, operand]) => {
    const some = (test) => valuesAt(record, path).some(test);
    const ordered = (test) =>
      operand === null
        ? test(0) && equals(record, path, null)
        : some((value) => test(compareWith(value, operand)));
    return {
      $eq: () => equals(record, path, operand),
      $ne: () => !equals(record, path, operand),
      $in: () => operand.some((each) => equals(record, path, each)),
      $nin: () => !operand.some((each) => equals(record, path, each)),
      $gt: () => ordered((sign) => sign > 0),
      $gte: () => ordered((sign) => sign >= 0),
      $lt: () => ordered((sign) => sign < 0),
      $lte: () => ordered((sign) => sign <= 0),
      $exists: () => found(record, path).length > 0 === operand,
      $startsWith: () => some((value) => typeof value === 'string' && value.startsWith(operand)),
      $contains: () => some((value) => typeof value === 'string' && value.includes(operand)),
      $not: () => !satisfies(record, path, operand),
    }[operator]();
  });
}

export function matches(record, where) {
  return Object.entries(where).every(([key, condition]) => {
    const holds = (filter) => matches(record, filter);
    if (key === '$and') return condition.every(holds);
    if (key === '$or') return condition.some(holds);
    if (key === '$nor') return !condition.some(holds);
    if (key === '$not') return !holds(condition);
    return satisfies(record, key, isMap(condition) ? condition : { $eq: condition });
  });
}

export function project(record, paths, missing) {
  const entries = paths.map((path) => {
    const field = fieldAt(record, path, missing === null);
    return [path, field === undefined ? missing : field];
  });
  return Object.fromEntries(entries.filter(([, field]) => field !== undefined));
}
