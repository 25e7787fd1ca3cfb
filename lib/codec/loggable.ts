// Copies of values that nobody made for storing: errors, and what is handed to a logger. Text stands
// in for each part that has no encoding.
import { types } from 'node:util';
import type { PlainObject } from './shapes';
import { jsonForm, kindOf, type Claim } from './to-json';
import { ENCODED, Fixed, Keyword, Simple, Tagged } from './values';

/** What the language puts on some errors without making it enumerable. */
const HIDDEN_FIELDS = ['cause', 'errors', 'error', 'suppressed'];
/** A web of objects, such as a socket's, has far more paths than objects. */
const MOST_REPEATS = 10_000;

export function isError(value: object): value is Error {
  return value instanceof Error || types.isNativeError(value);
}

/** A copy of `value` that takes at most `levels` levels. */
export function loggable(value: unknown, claims: Claim, levels: number): unknown {
  return new Copier(claims).member({ '': value }, '', levels);
}

/** An error as its fields, each of which takes at most `levels` levels. */
export function loggableError(error: Error, claims: Claim, levels: number): PlainObject {
  return new Copier(claims, error).fields(error, levels);
}

class Copier {
  private readonly ancestors: Set<unknown>;
  private readonly seen = new Set<unknown>();
  private repeats = 0;

  constructor(
    private readonly claims: Claim,
    ...ancestors: object[]
  ) {
    this.ancestors = new Set(ancestors);
  }

  fields(object: object, levels: number): PlainObject {
    const keys = isError(object) ? errorKeys(object) : Object.keys(object);
    return Object.fromEntries(keys.map((key) => [key, this.member(object, key, levels)]));
  }

  member(container: object, key: string | number, levels: number): unknown {
    try {
      return this.copy(Reflect.get(container, key), key, levels);
    } catch (error) {
      return `[Threw: ${isError(Object(error) as object) ? (error as Error).message : typeof error}]`;
    }
  }

  private copy(value: unknown, key: string | number, levels: number): unknown {
    if (typeof value === 'symbol') return value.toString();
    if (Object(value) !== value) return value;
    if (this.ancestors.has(value)) return '[Circular]';
    if (levels <= 0) return '[Too deep]';
    if (this.seen.has(value) && ++this.repeats > MOST_REPEATS) return '[Repeated]';

    this.seen.add(value);
    this.ancestors.add(value);
    try {
      const form = jsonForm(value, key, this.claims);
      if (typeof form === 'function') return `[Function: ${form.name || 'anonymous'}]`;
      if (typeof form !== 'object' || form === null) return this.copy(form, key, levels);
      return this.contents(form, levels - 1);
    } finally {
      this.ancestors.delete(value);
    }
  }

  private contents(value: object, levels: number): unknown {
    if (Array.isArray(value)) return this.elements(value, levels);
    if (types.isDate(value) && Number.isNaN(value.getTime())) return 'Invalid Date';
    if (this.claims(value) || hasOwnEncoding(value)) return value;
    if (value instanceof Tagged) return new Tagged(value.tag, this.member(value, 'value', levels));
    if (types.isSet(value))
      return levels > 0 ? new Set(this.elements([...value], levels - 1)) : '[Too deep]';
    if (types.isMap(value))
      return new Map(Array.from(value, (pair) => this.elements(pair, levels) as typeof pair));
    if (types.isRegExp(value)) return String(value);
    if (types.isBoxedPrimitive(value)) return this.copy(value.valueOf(), '', levels);

    const kind = kindOf(value);
    const opaque = kind !== 'Object' && !isError(value) && Object.keys(value).length === 0;
    return opaque ? `[${kind}]` : this.fields(value, levels);
  }

  private elements(array: readonly unknown[], levels: number): unknown[] {
    return Array.from(array.keys(), (i) => this.member(array, i, levels));
  }
}

/** Other fields that are not enumerable were hidden on purpose, as a request's credentials are. */
function errorKeys(error: Error): string[] {
  const hidden = HIDDEN_FIELDS.filter((key) => key in error);
  return [...new Set(['name', 'message', 'stack', ...hidden, ...Object.keys(error)])];
}

function hasOwnEncoding(value: object): boolean {
  return (
    ArrayBuffer.isView(value) ||
    types.isAnyArrayBuffer(value) ||
    types.isDate(value) ||
    ENCODED in value ||
    [Simple, Fixed, Keyword].some((type) => value instanceof type)
  );
}
