// Values as JSON or as bare words.
import { decode } from '../../codec/decode';
import type { Tagged } from '../../codec/values';
import { core } from '../../core/addon';
import { invalidArgument, refuse } from '../../core/arguments';
import { checkOptionNames } from '../../core/option-names';
import type { TimeOptions } from '../times';
import { boundOf, NUMBER } from './bounds';

const JSON_STRING_OR_NUMBER = /"[^"\\]*(?:\\.[^"\\]*)*"|-?\d[\d.eE+-]*/g;
/** The key under which a long number passes through `JSON.parse` as text. */
const LONG_NUMBER = '\0number';

/** @internal A number has the value that an import gives it, so a long one keeps all its digits. */
export function numberOf(text: string): number | bigint | Tagged | undefined {
  if (!NUMBER.test(text)) return undefined;
  if (/^-?\d+$/.test(text)) return Number.isSafeInteger(Number(text)) ? Number(text) : BigInt(text);
  const item = core.convertNumber(text);
  return item ? decode<number | Tagged>(new Uint8Array(item)) : Number(text);
}

/** @internal */
export function fromJson(text: string, options: TimeOptions): unknown {
  // `JSON.parse` would round long numbers.
  const exact = text.replace(JSON_STRING_OR_NUMBER, (token) =>
    typeof (numberOf(token) ?? 0) === 'number' ? token : JSON.stringify({ [LONG_NUMBER]: token }),
  );
  try {
    return JSON.parse(exact, (_, value) => revive(value, options));
  } catch (error) {
    if (!(error instanceof SyntaxError || error instanceof RangeError)) throw error;
    return refuse(
      `${text.length > 200 ? `${text.slice(0, 200)}…` : text} is not JSON: ${error.message}`,
    );
  }
}

function revive(value: unknown, options: TimeOptions): unknown {
  const entries = typeof value === 'object' && value !== null ? Object.entries(value) : [];
  const [name, content] = entries.length === 1 ? (entries[0] as [string, unknown]) : [];
  if (typeof content !== 'string') return value;
  if (name === LONG_NUMBER) return numberOf(content);
  if (name === '$integer') return BigInt(content);
  if (name === '$bytes') return Buffer.from(content, 'base64');
  if (name === '$float') return Number(content);
  return name === '$date' ? (numberOf(content) ?? boundOf(name, content, options)) : value;
}

/**
 * Parses a value as JSON, or returns the text itself if it is not JSON. As in a JSON condition,
 * long numbers keep every digit, and `$date`, `$bytes`, `$integer` and `$float` objects become
 * values.
 *
 * @throws `ERR_INVALID_ARGUMENT` if the text starts like a JSON object or array, as `{"` or `["`
 * does, but is not valid.
 */
export function parseValue(text: string, options: TimeOptions = {}): unknown {
  checkOptionNames('parseValue', options, { timeUnit: true, timeZone: true });
  if (typeof text !== 'string') throw invalidArgument('text', 'a string', text);
  try {
    return fromJson(text, options);
  } catch (error) {
    if (/^[{[]\s*["{[]/.test(text)) throw error;
    return text;
  }
}
