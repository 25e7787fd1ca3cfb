// What is stored of an entry, once winston's formats have run.
import { isDeepStrictEqual, stripVTControlCharacters, types } from 'node:util';
import { isError } from '../../codec/loggable';
import type { PlainObject } from '../../codec/shapes';
import type { Claim } from '../../codec/to-json';

export const LEVEL = Symbol.for('level');
export const SPLAT = Symbol.for('splat');
const TEXT = Symbol.for('message');
const ESCAPE = '\x1b';
const MOST_CAUSES = 16;
/** The maximum number of braces that may come before the JSON in a line. */
const MOST_TRIES = 16;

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

function parsed(text: string): PlainObject | undefined {
  try {
    return JSON.parse(text) as PlainObject;
  } catch {
    return undefined;
  }
}

/** The object that a format has written as JSON, and whether that is all of the text but for its colours. */
function jsonIn({ [TEXT]: given, message }: Entry): [PlainObject, isWhole: boolean] | undefined {
  if (typeof given !== 'string') return undefined;
  const text = given.includes(ESCAPE) ? stripVTControlCharacters(given) : given;
  const end = text.lastIndexOf('}') + 1;
  let start = text.indexOf('{');
  for (let tries = 0; start >= 0 && start < end && tries < MOST_TRIES; tries++) {
    const part = text.slice(start, end);
    // A message may itself be JSON, such as the body of a request.
    if (typeof message === 'string' && message.includes(part)) return undefined;
    const json = parsed(part);
    if (json) return [json, part.length === text.trim().length];
    start = text.indexOf('{', start + 1);
  }
  return undefined;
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

/** Whether `json` is exactly the JSON form of a value that JSON has no type for. */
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

/** Whether the text has just what a plain value has, as nearly always, so that it needs no copy. */
function isUnchanged(json: unknown, value: unknown): boolean {
  if (json === value) return true;
  if (!isObject(json) || !isObject(value) || 'toJSON' in value) return false;
  if (Object.getPrototypeOf(value) !== Object.getPrototypeOf(json)) return false;
  if (Array.isArray(json))
    return json.length === value.length && json.every((one, k) => isUnchanged(one, value[k]));
  const keys = Object.keys(json);
  return (
    keys.length === Object.keys(value).length &&
    keys.every((key) => isUnchanged(json[key], value[key]))
  );
}

/** `json`, with the types and the order of keys that `value` had wherever the text has not changed it. */
function restored(json: unknown, value: unknown, claims: Claim): unknown {
  if (json === value || spells(json, value, claims)) return value;
  if (!isObject(json) || !isObject(value)) return json;
  if (Array.isArray(json))
    return Array.isArray(value) ? json.map((one, k) => restored(one, value[k], claims)) : json;

  const keys = Object.keys(value);
  const result = Object.create(null) as PlainObject;
  // A replacer that has given an error fields of its own has said what to keep of it.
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
  const [json, isWhole] = jsonIn(info) ?? [];
  if (!json) return withMessageAsShown(info);
  if (isUnchanged(json, info)) return info;
  if (isWhole || 'level' in json) return restored(json, info, claims) as Entry;
  // The text has only some of the fields, as from `printf`, and says nothing about the others.
  const fields = fieldsOf(info) as PlainObject;
  for (const key of Object.keys(fields))
    if (Object.hasOwn(json, key)) fields[key] = restored(json[key], fields[key], claims);
  return Object.hasOwn(json, 'message') ? fields : withMessageAsShown(fields);
}

/** A line that does not hold the message may have redacted it, and so takes its place. */
function withMessageAsShown(entry: Entry): Entry {
  const { [TEXT]: text, message } = entry;
  if (typeof text !== 'string' || typeof message !== 'string' || text.includes(message))
    return entry;
  const line = stripVTControlCharacters(text);
  const isShown = line.includes(stripVTControlCharacters(message).trim());
  return isShown ? entry : { ...fieldsOf(entry), message: line };
}

function fieldsOf(entry: Entry): Entry {
  return { ...(isError(entry) && detailsOf(entry)), ...entry };
}

export function recordOf(info: Entry, claims: Claim): Entry {
  const entry = withErrorName(asFormatted(info, claims), info);
  const { level, message } = entry;
  if (typeof level !== 'string' || !level.includes(ESCAPE)) return entry;
  // `colorize({ all: true })` gives the message the level's colour.
  const isColoured =
    typeof message === 'string' && message.startsWith(level.slice(0, level.indexOf('m') + 1));
  return {
    ...fieldsOf(entry),
    level: info[LEVEL] ?? stripVTControlCharacters(level),
    ...(isColoured && { message: stripVTControlCharacters(message) }),
  };
}
