// `--where`, `--since` and `--until`, as conditions of the library.
import { InvalidArgumentError } from 'commander';
import { parseTime, type Tagged, type TimeOptions, type Where } from '../..';
import { AmbiguousDuration, parseDuration } from '../flags';
import { UsageError } from '../messages';

const COMPARISON = /^(.+?)\s*(==|!=|>=|<=|\^=|\*=|~=|=|>|<)\s*(.*)$/s;
const ORDERINGS: Record<string, string> = { '>': '$gt', '>=': '$gte', '<': '$lt', '<=': '$lte' };
const LITERALS = new Map([
  ['true', true],
  ['false', false],
  ['null', null],
]);

const NUMBER = /^-?(0|[1-9]\d*)(\.\d+)?([eE][+-]?\d+)?$/;
const QUOTED = /^(["'])(.*)\1$/s;
const WORD = /^[\p{L}\p{N}_./:@+-]+$/u;
/** As a count of seconds it would be after 2033. */
const DATE_AND_HOUR = /^20\d\d(0[1-9]|1[0-2])(0[1-9]|[12]\d|3[01])([01]\d|2[0-3])$/;
const EIGHT_DIGIT_DATE = /^(\d{4})(\d\d)(\d\d)$/;
/** A list, a second condition, a wildcard, brackets, or quotes that are curly or left open. */
const LOOKS_LIKE_SYNTAX = /[,|*‘’“”]|&&|\s(?:and|or)\s|^not\s|^[([{"']/i;
const SECOND_CONDITION = /(?:,|&&|\|\||\s(?:and|or)\s)\s*[\w.@/-]+\s*[!<>^*~]?[=<>]/i;
const JSON_STRING_OR_NUMBER = /"(?:[^"\\]|\\.)*"|-?\d[\d.eE+-]*/g;

/** A time with digits that a `Date` lacks is tag 0. */
export type Time = Date | Tagged<string>;

/** The zone of times that are given with none, for a field. It may differ for a field of days. */
export type Zones = (path?: string) => string | undefined;

/** As pino numbers them. */
const LEVELS = new Map(
  ['trace', 'debug', 'info', 'warn', 'error', 'fatal'].map((name, k) => [name, 10 * (k + 1)]),
);

/** Checks a condition, which is read once `--time-zone` is known. The option may repeat. */
export function checkWhere(text: string, earlier: readonly string[] = []): string[] {
  parseWhere(text, () => undefined);
  return [...earlier, text];
}

export function checkBound(text: string): string {
  parseBound(text);
  return text;
}

/** JSON in MongoDB's style, or a short form such as `http.status>=500`. */
export function parseWhere(text: string, zones: Zones): Where {
  text = text.trim();
  return (text.startsWith('{') ? fromJson(text, zones()) : fromShortForm(text, zones)) as Where;
}

/** JSON, as in a condition, or else the text itself. What starts as an object or an array must be JSON. */
export function parseValue(text: string, timeZone?: string): unknown {
  try {
    return fromJson(text, timeZone);
  } catch (error) {
    if (/^[{[]\s*["{[]/.test(text)) throw new UsageError(`${text}: ${(error as Error).message}`);
    return text;
  }
}

/** What may be wrong with a condition that has matched nothing. */
export function hintsOn(text: string): string[] {
  const [, path, , value = ''] = shortFormOf(text);
  if (/^[^"'].*,[\w.]+[!<>^*]?=/.test(value))
    return [`${value} is one value; give each condition its own --where`];
  const [, pattern] = /^\/(.+)\/[a-z]{0,3}$/.exec(value) ?? [];
  if (pattern === undefined || pattern.includes('/')) return [];
  return [
    `${value} is compared as text, and not as a pattern; --where '${path}*=${pattern}' finds text within the field, and '${path}~=${value}' a pattern`,
  ];
}

/** For a verb that changes records, where a value that is taken literally could match them all. */
export function refuseLookalikes(condition: string): void {
  const [, path, operator = '', value] = shortFormOf(condition);
  if (value === undefined || QUOTED.test(value) || operator === '~=' || parseTime(value)) return;
  const seeksText = operator === '*=' || operator === '^=';
  if (!(seeksText ? SECOND_CONDITION : LOOKS_LIKE_SYNTAX).test(value)) return;
  throw new UsageError(
    `${value} would be taken as one value; give each condition its own --where, or a list as JSON with $in or $nin, or quote the text: ${path}${operator}"${value}"`,
  );
}

/**
 * For `path!=value`, where the value is more than a word: the condition that some record should meet. If none
 * does, the value is most likely several conditions, or an unset variable, and leaves out nothing.
 */
export function oppositeOfOddValue(condition: string): string | undefined {
  const [, path, operator, value = ''] = shortFormOf(condition);
  const isPlain = WORD.test(QUOTED.exec(value)?.[2] ?? value) || parseTime(value);
  return operator === '!=' && !isPlain ? `${path}=${value}` : undefined;
}

/**
 * The time that a number stands for as a bound: a count since 1970 in the unit that its size
 * suggests, a date such as 20260101, or else a count of `timeUnit`.
 */
export function timeOfNumber(text: string, { timeUnit, timeZone }: TimeOptions): Time {
  if (timeUnit === undefined && DATE_AND_HOUR.test(text))
    throw new UsageError(
      `${text} could be a date with its hour, or seconds since 1970; write a time such as 2024-03-01T12:00, or give --time-unit s`,
    );
  const time =
    parseTime(`@${text}`) ??
    parseTime(text.replace(EIGHT_DIGIT_DATE, '$1-$2-$3'), { timeZone }) ??
    parseTime(`@${text}`, { timeUnit });
  if (time) return time;
  throw new UsageError(
    `${text} is neither a date nor a count since 1970 of a time from 1990 to 2200; write a time such as 2024-03-01, or give --time-unit`,
  );
}

/** A date, a time, a duration before now, or a number. */
export function parseBound(text: string, timeZone?: string): Time | number | bigint {
  const bound = parseTime(text.trim(), { timeZone }) ?? numberOf(text);
  if (bound !== undefined) return bound;
  try {
    return new Date(Date.now() - parseDuration(text));
  } catch (error) {
    if (error instanceof AmbiguousDuration) throw error;
    throw new InvalidArgumentError(
      'Expected a time such as 2024-03-01T12:00:00Z or 2024-03-01, or an age such as 15m.',
    );
  }
}

/** The whole, the path, the operator and the value. Empty for JSON. */
function shortFormOf(condition: string): readonly string[] {
  const text = condition.trim();
  return (!text.startsWith('{') && COMPARISON.exec(text)) || [];
}

function fromShortForm(condition: string, zones: Zones): unknown {
  const [, path, operator, value] = shortFormOf(condition);
  if (path === undefined || operator === undefined || value === undefined) {
    throw new InvalidArgumentError(
      "Expected a comparison. A shell takes > and < for itself, so quote it: --where 'http.status>=500'.",
    );
  }
  if (/^[<>=~]/.test(value) || /[\s!<>=~]$/.test(path)) {
    throw new InvalidArgumentError(
      'The operators are = != < <= > >= ^= (starts with), *= (contains) and ~= (matches a pattern).',
    );
  }
  const text = QUOTED.exec(value)?.[2] ?? value;
  if (operator === '^=') return { [path]: { $startsWith: text } };
  if (operator === '*=') return { [path]: { $contains: text } };
  if (operator === '~=') {
    const [, source = text, flags = ''] = /^\/(.+)\/([imsu]*)$/s.exec(value) ?? [];
    return { [path]: { $regex: source, $options: flags } };
  }

  const level = path === 'level' ? LEVELS.get(value) : undefined;
  // In quotes it is text alone. Bare, it is also what it reads as.
  const typed = LITERALS.has(value)
    ? LITERALS.get(value)
    : (numberOf(value) ??
      level ??
      (parseTime(value) && parseTime(value, { timeZone: zones(path) })));
  const ordering = ORDERINGS[operator];
  if (ordering && level)
    return {
      $or: [{ [path]: { [ordering]: level } }, { [path]: { $in: levelsThatAre(operator, level) } }],
    };
  if (ordering) return { [path]: { [ordering]: typed ?? text } };
  return {
    [path]: { [operator === '!=' ? '$nin' : '$in']: typed === undefined ? [text] : [text, typed] },
  };
}

/** Names of levels, as other loggers write them too. */
function levelsThatAre(operator: string, level: number): string[] {
  const names = [...LEVELS, ['warning', 40], ['critical', 60], ['panic', 60]] as [string, number][];
  const holds = (own: number): boolean =>
    own === level ? operator.endsWith('=') : own > level === operator.startsWith('>');
  return names.filter(([, own]) => holds(own)).flatMap(([name]) => [name, name.toUpperCase()]);
}

function fromJson(text: string, timeZone: string | undefined): unknown {
  // `JSON.parse` would round large integers.
  const exact = text.replace(JSON_STRING_OR_NUMBER, (token) =>
    typeof numberOf(token) === 'bigint' ? `{"$integer":"${token}"}` : token,
  );
  try {
    return JSON.parse(exact, (_, value) => revive(value, timeZone));
  } catch (error) {
    if (!(error instanceof SyntaxError)) throw error;
    throw new InvalidArgumentError(`It is not JSON: ${error.message}.`);
  }
}

function revive(value: unknown, timeZone: string | undefined): unknown {
  const entries = typeof value === 'object' && value !== null ? Object.entries(value) : [];
  const [name, content] = entries.length === 1 ? (entries[0] as [string, unknown]) : [];
  if (typeof content !== 'string') return value;
  if (name === '$integer') return BigInt(content);
  if (name === '$bytes') return Buffer.from(content, 'base64');
  if (name === '$float') return Number(content);
  return name === '$date' ? parseBound(content, timeZone) : value;
}

function numberOf(text: string): number | bigint | undefined {
  if (!NUMBER.test(text)) return undefined;
  return /^-?\d+$/.test(text) && !Number.isSafeInteger(Number(text)) ? BigInt(text) : Number(text);
}
