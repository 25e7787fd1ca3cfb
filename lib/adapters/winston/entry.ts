// What is stored of an entry, once winston's formats have run. If they have made text, which is what
// winston's own transports write, nothing is stored that the text withholds.
import { isDeepStrictEqual, stripVTControlCharacters, types } from 'node:util';
import { isError } from '../../codec/loggable';
import type { PlainObject } from '../../codec/shapes';
import type { Claim } from '../../codec/to-json';

const LEVEL = Symbol.for('level');
const SPLAT = Symbol.for('splat');
const TEXT = Symbol.for('message');
const ESCAPE = '\x1b';
const WORDS = /[\p{L}\p{N}]/u;
/** The maximum number of braces that may come before the JSON in a line. */
const MOST_TRIES = 16;

/** What winston calls `info`. */
export interface Entry {
  level?: unknown;
  message?: unknown;
  name?: unknown;
  stack?: unknown;
  [LEVEL]?: unknown;
  [SPLAT]?: unknown[] | undefined;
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

function withoutColours(text: string): string {
  return text.includes(ESCAPE) ? stripVTControlCharacters(text) : text;
}

/** The object that a format has written as JSON, and the text around it. */
function jsonIn(text: string, message: unknown): [json: PlainObject | undefined, rest: string] {
  const end = text.lastIndexOf('}') + 1;
  let start = text.indexOf('{');
  for (let tries = 0; start >= 0 && start < end && tries < MOST_TRIES; tries++) {
    const part = text.slice(start, end);
    // A message may itself be JSON, such as the body of a request.
    if (typeof message === 'string' && message.includes(part)) break;
    const json = parsed(part);
    if (json) return [json, `${text.slice(0, start)} ${text.slice(end)}`];
    start = text.indexOf('{', start + 1);
  }
  return [undefined, text];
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
  for (const key of keys)
    if (Object.hasOwn(json, key)) result[key] = restored(json[key], value[key], claims);
  for (const key in json) if (!(key in result)) result[key] = json[key];
  return result;
}

/** Removes `part` from `text`, if it occurs there and not only within a longer word. */
function without(text: string, part: string): string | undefined {
  const joins = (at: number): boolean =>
    WORDS.test(text.charAt(at - 1)) && WORDS.test(text.charAt(at));
  for (let at = text.indexOf(part); at >= 0; at = text.indexOf(part, at + 1)) {
    const end = at + part.length;
    if (!joins(at) && !joins(end)) return `${text.slice(0, at)} ${text.slice(end)}`;
  }
  return undefined;
}

/** The level and the fields whose values the text quotes, and whether the text says any more. */
function quotedIn(text: string, info: Entry, json: PlainObject): [Entry, saysMore: boolean] {
  const { level, ...others } = fieldsOf(info);
  const candidates = Object.entries(others)
    .filter(([key, value]) => Object(value) !== value && !Object.hasOwn(json, key))
    .map(([key, value]) => ({ key, part: withoutColours(String(value)).trim() }))
    // Each part of the text counts once, so that a number does not pass for a piece of a timestamp.
    .sort((a, b) => b.part.length - a.part.length);
  const quoted = new Set<string>();
  // A stack, for example, contains the message.
  if (candidates.some(({ key, part }) => key === 'message' && without(text, part) !== undefined))
    quoted.add('message');
  for (const { key, part } of candidates) {
    const rest = part === '' ? undefined : without(text, part);
    if (rest === undefined) continue;
    quoted.add(key);
    text = rest;
  }
  const fields = Object.entries(others).filter(([key]) => quoted.has(key));
  const rest = without(text.toLowerCase(), withoutColours(String(level)).toLowerCase()) ?? text;
  return [{ level, ...Object.fromEntries(fields) }, WORDS.test(rest)];
}

/** What an entry's text shows of it. */
interface Shown {
  fields: Entry;
  /** Whether the text is the whole entry as JSON. */
  isJson?: boolean;
  /** The text, if it says more than the fields do. */
  line?: string | undefined;
}

function shownOf(info: Entry, claims: Claim): Shown {
  if (typeof info[TEXT] !== 'string') return { fields: withErrorName(info) };
  const line = withoutColours(info[TEXT]);
  const [json, rest] = jsonIn(line, info.message);
  if (json && (rest.trim() === '' || 'level' in json)) {
    const fields = isUnchanged(json, info) ? info : (restored(json, info, claims) as Entry);
    return { fields, isJson: true };
  }
  const [quoted, saysMore] = quotedIn(rest, info, json ?? {});
  const fields = { ...quoted, ...(json && (restored(json, info, claims) as Entry)) };
  return { fields, line: saysMore ? line : undefined };
}

/** For `logger.error(text, error)` winston copies all of the error into the entry but its name. */
function withErrorName(entry: Entry): Entry {
  if (entry.stack === undefined || 'name' in entry) return entry;
  const error = Object(entry[SPLAT]?.[0]) as object;
  return isError(error) && error.stack === entry.stack ? { ...entry, name: error.name } : entry;
}

/** An entry may be an error, whose details are not enumerable. */
function fieldsOf(entry: Entry): Entry {
  if (!isError(entry)) return entry;
  const { name, message, stack, cause, errors } = entry as AggregateError;
  const details = Object.entries({ name, message, stack, cause, errors });
  return {
    ...Object.fromEntries(details.filter(([, one]) => one !== undefined)),
    ...(entry as Entry),
  };
}

/**
 * Applies a transport's own format. What the logger's format has redacted stays redacted, and the
 * logger's text does not undo what this format does to the fields.
 */
export function reformatted(
  info: Entry,
  claims: Claim,
  transform: (info: Entry) => Entry | boolean,
): Entry | boolean {
  const { [LEVEL]: level, [SPLAT]: splat, [TEXT]: text } = info;
  if (typeof text !== 'string') return transform(info);
  const { fields, isJson, line } = shownOf(info, claims);
  const shown = { ...(line !== undefined && { message: line }), ...fields };
  // A format that makes its own text may use the fields that a `printf` has left out.
  const result = transform({
    ...(!isJson && info),
    ...shown,
    [LEVEL]: level,
    [SPLAT]: splat,
    [TEXT]: text,
  });
  if (typeof result !== 'object' || result[TEXT] !== text) return result;
  const kept = Object.entries(result).filter(([key]) => key in shown || !(key in info));
  return { ...Object.fromEntries(kept), [LEVEL]: level };
}

export function recordOf(info: Entry, claims: Claim): Entry {
  const { fields, line } = shownOf(info, claims);
  const entry =
    line === undefined ? fields : { ...fields, ['message' in fields ? 'line' : 'message']: line };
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
