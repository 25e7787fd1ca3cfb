// A `toJSON` often hides secrets, so every encoder calls it where `JSON.stringify` would.
import { types } from 'node:util';
import { isBytes } from '../core/arguments';

/** Says which objects an encoder has a form for that comes before their `toJSON`. */
export type Claim = (value: object) => boolean;

/** The name of a built-in class, such as `RegExp`. It is `Object` for a class of the program's own. */
export function kindOf(value: object): string {
  return Object.prototype.toString.call(value).slice('[object '.length, -1);
}

export interface MaybeJson {
  toJSON?: unknown;
}

const BUFFER_TO_JSON = (Buffer.prototype as MaybeJson).toJSON;

export function hasToJson(value: unknown): value is { toJSON: (key: string) => unknown } {
  return (
    ((typeof value === 'object' && value !== null) || typeof value === 'function') &&
    typeof (value as MaybeJson).toJSON === 'function'
  );
}

/**
 * What stands for `value` under `key`: the result of its `toJSON`, or itself. A result with another
 * `toJSON` is converted in turn. The caller must not convert what this returns.
 */
export function jsonForm(value: unknown, key: unknown, claims: Claim, called?: unknown): unknown {
  if (!hasToJson(value) || isDateOrBuffer(value) || claims(value)) return value;
  const { toJSON } = value;
  if (toJSON === called) return withoutMethod(value);
  const name = typeof key === 'string' || typeof key === 'number' ? String(key) : '';
  return jsonForm(toJSON.call(value, name), key, claims, toJSON);
}

/** Whether the method is that of `Date` or `Buffer` in any realm, and not a subclass's. */
function isDateOrBuffer(value: MaybeJson): boolean {
  if (value instanceof Date && value.toJSON === Date.prototype.toJSON) return true;
  if (value instanceof Uint8Array && value.toJSON === BUFFER_TO_JSON) return true;
  let owner: object | null = value;
  while (owner && !Object.hasOwn(owner, 'toJSON')) owner = Object.getPrototypeOf(owner) as object;
  if (!owner || !Object.hasOwn(owner, 'constructor')) return false;
  const name: unknown = owner.constructor?.name;
  return name === 'Date' ? types.isDate(value) : name === 'Buffer' && isBytes(value);
}

/** `{ ...this }` copies an own `toJSON` with the fields, and JSON leaves it out. */
function withoutMethod(value: MaybeJson): unknown {
  if (!Object.prototype.propertyIsEnumerable.call(value, 'toJSON')) return value;
  if (kindOf(value) !== 'Object') return value;
  return Object.fromEntries(Object.entries(value).filter(([key]) => key !== 'toJSON'));
}
