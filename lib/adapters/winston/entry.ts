// What is stored of an entry, once winston's formats have run.
import { isDeepStrictEqual, stripVTControlCharacters, types } from 'node:util';
import { isError } from '../../codec/loggable';
import type { PlainObject } from '../../codec/shapes';
import type { Claim } from '../../codec/to-json';

export const LEVEL = Symbol.for('level');
export const SPLAT = Symbol.for('splat');
const TEXT = Symbol.for('message');
const MOST_CAUSES = 16;

/** What winston calls `info`. */
export interface Entry {
  level?: unknown;
  message?: unknown;
  name?: unknown;
  stack?: unknown;
  [LEVEL]?: unknown;
  [SPLAT]?: unknown[];
  [TEXT]?: unknown;
}

const isObject = (value: unknown): value is PlainObject =>
  typeof value === 'object' && value !== null;

function parsed(text: unknown): PlainObject | undefined {
  try {
    return typeof text === 'string' && text[0] === '{'
      ? (JSON.parse(text) as PlainObject)
      : undefined;
  } catch {
    return undefined;
  }
}

/** What JSON leaves out of an error. No format has seen the fields of its causes, so those stay out. */
function detailsOf(error: Error, depth = 0): PlainObject {
  const { name, message, stack, cause, errors } = error as AggregateError;
  const inner = (other: unknown): unknown =>
    !isObject(other)
      ? other
      : isError(other) && depth < MOST_CAUSES
        ? detailsOf(other, depth + 1)
        : {};
  return {
    name,
    message,
    stack,
    ...(cause !== undefined && { cause: inner(cause) }),
    ...(Array.isArray(errors) && { errors: errors.map(inner) }),
  };
}

/** Whether JSON can only spell it, and has spelled just this. */
function spells(json: unknown, value: unknown, claims: Claim): boolean {
  if (typeof value === 'bigint') return json === String(value) || json === Number(value);
  if (typeof value === 'number') return json === null && !Number.isFinite(value);
  if (!isObject(value)) return false;
  if (types.isDate(value)) return json === value.toJSON();
  if (!types.isUint8Array(value) && !claims(value)) return false;
  try {
    return isDeepStrictEqual(json, JSON.parse(JSON.stringify(value)));
  } catch {
    return false;
  }
}

/** `json`, with the types and the order of keys that `value` had wherever the text has not changed it. */
function restored(json: unknown, value: unknown, claims: Claim): unknown {
  if (json === value || spells(json, value, claims)) return value;
  if (!isObject(json) || !isObject(value)) return json;
  if (Array.isArray(json))
    return Array.isArray(value) ? json.map((one, k) => restored(one, value[k], claims)) : json;

  const keys = Object.keys(value);
  const result = Object.create(null) as PlainObject;
  // An error that a replacer has made into something else is left as that.
  if (
    isError(value) &&
    !('toJSON' in value) &&
    Object.keys(json).every((key) => keys.includes(key))
  ) {
    for (const [key, detail] of Object.entries(detailsOf(value)))
      if (!keys.includes(key)) result[key] = detail;
  }
  for (const key of keys)
    if (Object.hasOwn(json, key)) result[key] = restored(json[key], value[key], claims);
  for (const key in json) if (!(key in result)) result[key] = json[key];
  return result;
}

/** For `logger.error(text, error)` winston copies all of the error into the entry but its name. */
function withErrorName(entry: Entry, { [SPLAT]: splat }: Entry): Entry {
  if (entry.stack === undefined || 'name' in entry) return entry;
  const error = Object(splat?.[0]) as object;
  return isError(error) && error.stack === entry.stack ? { ...entry, name: error.name } : entry;
}

/** Where a format has made JSON text of the entry, that text decides, since a replacer may have redacted it. */
export function asFormatted(info: Entry, claims: Claim): Entry {
  const json = parsed(info[TEXT]);
  return json ? (restored(json, info, claims) as Entry) : info;
}

export function recordOf(info: Entry, claims: Claim): Entry {
  const entry = withErrorName(asFormatted(info, claims), info);
  const { level } = entry;
  if (typeof level !== 'string' || !level.includes('\x1b')) return entry;
  const fields = isError(entry) ? { ...detailsOf(entry), ...entry } : entry;
  return { ...fields, level: info[LEVEL] ?? stripVTControlCharacters(level) };
}
