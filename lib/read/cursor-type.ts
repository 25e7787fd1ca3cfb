/** @internal */
export const CURSOR_TYPES: Record<Native.ValueType, CursorType> = {
  [Native.ValueType.Integer]: 'integer',
  [Native.ValueType.Float]: 'float',
  [Native.ValueType.Text]: 'text',
  [Native.ValueType.Bytes]: 'bytes',
  [Native.ValueType.Array]: 'array',
  [Native.ValueType.Map]: 'map',
  [Native.ValueType.Boolean]: 'boolean',
  [Native.ValueType.Null]: 'null',
  [Native.ValueType.Undefined]: 'undefined',
  [Native.ValueType.Simple]: 'simple',
  [Native.ValueType.Tag]: 'tag',
};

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
