/** @internal In the core's order. */
export const CURSOR_TYPES = [
  'integer',
  'float',
  'text',
  'bytes',
  'array',
  'map',
  'boolean',
  'null',
  'undefined',
  'simple',
  'tag',
] as const satisfies CursorType[];

/**
 * The type of the value under a cursor. A keyword is `'text'` and a bignum is `'integer'`. A typed
 * array, a shaped row or a record has the type of its content. `'tag'` means any tag that cursors
 * do not descend into.
 */
export type CursorType =
  | 'integer'
  | 'float'
  | 'text'
  | 'bytes'
  | 'array'
  | 'map'
  | 'boolean'
  | 'null'
  | 'undefined'
  | 'simple'
  | 'tag';
