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
 * What a cursor can be read as. A keyword is `'text'` and a bignum `'integer'`. A typed array, a
 * shaped row or a record has the type of its content; `'tag'` is any tag that cursors do not enter.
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
