// `--where`, `--since` and `--until`, as conditions of the library.
import { InvalidArgumentError } from 'commander';
import { Tagged, type Where } from '../..';
import { AmbiguousDuration, parseDuration } from '../flags';

const COMPARISON = /^(.+?)\s*(==|!=|>=|<=|\^=|\*=|=|>|<)\s*(.*)$/s;
const ORDERINGS: Record<string, string> = { '>': '$gt', '>=': '$gte', '<': '$lt', '<=': '$lte' };
const LITERALS = new Map([
  ['true', true],
  ['false', false],
  ['null', null],
]);

const NUMBER = /^-?(0|[1-9]\d*)(\.\d+)?([eE][+-]?\d+)?$/;
const QUOTED = /^(["'])(.*)\1$/s;
const TIME = /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d)(:\d\d)?(\.\d+)? ?(Z|[+-]\d\d(?::?\d\d)?)?)?$/i;
const JSON_STRING_OR_NUMBER = /"(?:[^"\\]|\\.)*"|-?\d[\d.eE+-]*/g;

/** A time with digits that a `Date` lacks is tag 0. */
export type Time = Date | Tagged<string>;

/** JSON in MongoDB's style, or a short form such as `http.status>=500`. The option may repeat. */
export function parseWhere(text: string, earlier: readonly Where[] = []): Where[] {
  text = text.trim();
  return [...earlier, (text.startsWith('{') ? fromJson(text) : fromShortForm(text)) as Where];
}

/** A date, a time (UTC unless it has a zone), a duration before now, or a number as the log has it. */
export function parseBound(text: string): Time | number | bigint {
  const bound = timeOf(text) ?? numberOf(text);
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

function fromShortForm(condition: string): unknown {
  const [, path, operator, value] = COMPARISON.exec(condition) ?? [];
  if (path === undefined || operator === undefined || value === undefined) {
    throw new InvalidArgumentError(
      "Expected a comparison. A shell takes > and < for itself, so quote it: --where 'http.status>=500'.",
    );
  }
  if (/^[<>=~]/.test(value) || /[\s!<>=~]$/.test(path)) {
    throw new InvalidArgumentError(
      'The operators are = != < <= > >= ^= (starts with) and *= (contains).',
    );
  }
  const text = QUOTED.exec(value)?.[2] ?? value;
  if (operator === '^=') return { [path]: { $startsWith: text } };
  if (operator === '*=') return { [path]: { $contains: text } };

  // In quotes it is text alone. Bare, it is also what it reads as.
  const typed = LITERALS.has(value) ? LITERALS.get(value) : (numberOf(value) ?? timeOf(value));
  const ordering = ORDERINGS[operator];
  if (ordering) return { [path]: { [ordering]: typed ?? text } };
  return {
    [path]: { [operator === '!=' ? '$nin' : '$in']: typed === undefined ? [text] : [text, typed] },
  };
}

function fromJson(text: string): unknown {
  // `JSON.parse` would round large integers.
  const exact = text.replace(JSON_STRING_OR_NUMBER, (token) =>
    typeof numberOf(token) === 'bigint' ? `{"$integer":"${token}"}` : token,
  );
  try {
    return JSON.parse(exact, revive);
  } catch (error) {
    if (!(error instanceof SyntaxError)) throw error;
    throw new InvalidArgumentError(`It is not JSON: ${error.message}.`);
  }
}

function revive(_key: string, value: unknown): unknown {
  const entries = typeof value === 'object' && value !== null ? Object.entries(value) : [];
  const [name, content] = entries.length === 1 ? (entries[0] as [string, unknown]) : [];
  if (typeof content !== 'string') return value;
  if (name === '$integer') return BigInt(content);
  if (name === '$bytes') return Buffer.from(content, 'base64');
  if (name === '$float') return Number(content);
  return name === '$date' ? parseBound(content) : value;
}

function numberOf(text: string): number | bigint | undefined {
  if (!NUMBER.test(text)) return undefined;
  return /^-?\d+$/.test(text) && !Number.isSafeInteger(Number(text)) ? BigInt(text) : Number(text);
}

function timeOf(text: string): Time | undefined {
  const [, day, minute = '00:00', second = ':00', fraction = '', zone = 'Z'] =
    TIME.exec(text.trim()) ?? [];
  if (day === undefined) return undefined;
  const offset = zone.length === 1 ? 'Z' : `${zone.slice(0, 3)}:${zone.slice(3).slice(-2) || '00'}`;
  const full = `${day}T${minute}${second}${fraction}${offset}`;
  const date = new Date(full);
  // `Date` would carry 30 February into March.
  if (Number.isNaN(date.getTime()) || new Date(day).getUTCDate() !== Number(day.slice(-2)))
    return undefined;
  return /^\.\d{3}0*[1-9]/.test(fraction) ? new Tagged(0, full) : date;
}
