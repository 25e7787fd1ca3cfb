// A misspelt path, or an operand of the wrong type, matches nothing, which would pass for an answer.
import { Tagged, type Records, type Where } from '../..';
import { counted } from '../messages';

const SAMPLED_RECORDS = 10_000;
const ZONELESS_TIME = /^\d{4}-\d\d-\d\d(?:[T ][\d:.,]+)?$/;
const ZONED_TIME = /^\d{4}-\d\d-\d\d[T ][\d:.]+(?:Z|[+-]\d\d:\d\d)$/i;
const COMPARISONS = ['$eq', '$in', '$gt', '$gte', '$lt', '$lte'];

/** What the first records suggest is wrong with a filter that has matched nothing. */
export function doubtsAbout(log: Records, where: Where | undefined): string[] {
  return Object.entries(where ?? {}).flatMap(([path, condition]: [string, unknown]) => {
    if (path === '$and' || path === '$or')
      return (condition as Where[]).flatMap((part) => doubtsAbout(log, part));
    return path.startsWith('$') ? [] : (doubtAbout(log, path, operandsOf(condition)) ?? []);
  });
}

/** Judges by the first value at `path`. With no operands, it asks only that there is one. */
export function doubtAbout(
  log: Records,
  path: string,
  operands: unknown[] = [],
): string | undefined {
  const end = log.start + SAMPLED_RECORDS;
  const [row] = log.query({
    where: { [path]: { $exists: true } },
    select: { path },
    end,
    limit: 1,
  });
  if (row === undefined) {
    if (!log.cursor(log.start)) return undefined;
    return log.cursor(end)
      ? `the first ${counted(SAMPLED_RECORDS, 'record')} have no field ${path}`
      : `no record has a field ${path}; \`cborseek info --fields\` lists them`;
  }

  const value: unknown = row.path;
  if (operands.length === 0 || operands.some((operand) => mayCompare(value, operand)))
    return undefined;
  if (typeof value !== 'string')
    return `${path} holds numbers, which never match text; give each condition its own --where`;
  const held = `${path} holds text, such as ${JSON.stringify(value.slice(0, 40))}`;
  if (!operands.some(isTime)) return `${held}, which never matches a number`;
  return ZONELESS_TIME.test(value)
    ? `${held}, which has no zone and so is not a time; compare it as text, as in --where '${path}>="${value}"'`
    : `${held}, which is not an RFC 3339 time`;
}

function operandsOf(condition: unknown): unknown[] {
  if (typeof condition !== 'object' || condition === null || isTime(condition)) return [condition];
  return Object.entries(condition).flatMap(([operator, operand]: [string, unknown]) =>
    COMPARISONS.includes(operator) ? operand : [],
  );
}

function mayCompare(value: unknown, operand: unknown): boolean {
  if (isNumber(value)) return typeof operand !== 'string';
  if (typeof value !== 'string') return true;
  return isTime(operand) ? ZONED_TIME.test(value) : !isNumber(operand);
}

function isNumber(value: unknown): boolean {
  return typeof value === 'number' || typeof value === 'bigint';
}

function isTime(value: unknown): boolean {
  return value instanceof Date || value instanceof Tagged;
}
