// The types of filters.
import type { Comparable } from './operands';
import type { Search } from './pattern/search';
import type { RolePath } from './rules';

/** What a field can equal. `null` also stands for a field that is absent. */
export type Operand = Comparable | null | readonly unknown[];

/** MongoDB's names. An integer is an `'int'` up to 32 bits, a `'long'` up to 64, and then a `'decimal'`. */
export type TypeName =
  | 'null'
  | 'number'
  | 'int'
  | 'long'
  | 'double'
  | 'decimal'
  | 'string'
  | 'binData'
  | 'bool'
  | 'date'
  | 'object'
  | 'array';

/** Conditions on one field, which must all hold. Most hold of an array if they do of an element. */
export interface Operators {
  $eq?: Operand | object;
  $ne?: Operand | object;
  $gt?: Comparable | null;
  $gte?: Comparable | null;
  $lt?: Comparable | null;
  $lte?: Comparable | null;
  $in?: readonly (Operand | object)[];
  $nin?: readonly (Operand | object)[];
  $exists?: boolean;
  $startsWith?: string;
  $contains?: string;
  $regex?: RegExp | string;
  /** Flags for `$regex`. */
  $options?: string;
  /** In any value within the field, at any depth. */
  $search?: Search;
  /** One element meets all of these. */
  $elemMatch?: Operators | AnyWhere;
  $all?: readonly (Operand | object)[];
  $size?: number;
  /** Also by MongoDB's numbers. */
  $type?: TypeName | number | readonly (TypeName | number)[];
  $not?: Operators | RegExp;
}

/** What joins filters, or tests a whole record. */
export interface Connectives<Filter> {
  $and?: readonly Filter[];
  $or?: readonly Filter[];
  $nor?: readonly Filter[];
  $not?: Filter;
  /** In any value of the record, at any depth. */
  $search?: Search;
}

/** A filter on records of any type. */
export interface AnyWhere extends Connectives<AnyWhere> {
  [path: string]: Operand | Operators | AnyWhere | Search | undefined;
}

type Below<T, Depth extends unknown[]> = unknown extends T
  ? `.${string}`
  : T extends Comparable
    ? never
    : T extends object
      ? `.${Paths<T, [...Depth, 0]>}`
      : never;

/** The dotted paths of a type. Past six levels any path goes. */
export type Paths<T, Depth extends unknown[] = []> = Depth['length'] extends 6
  ? string
  : T extends readonly (infer Element)[]
    ? | `${number}`
      | `${number}${Below<Element, Depth>}`
      | (Below<Element, Depth> extends `.${infer Path}` ? Path : never)
    : {
        [Key in keyof T & (string | number)]-?: `${Key}` | `${Key}${Below<T[Key], Depth>}`;
      }[keyof T & (string | number)];

/**
 * A filter as in MongoDB: paths with what their fields must be, which must all hold. Given the type of
 * the records, as in `satisfies Where<Event>`, it takes only their paths, and any JSON Pointer.
 */
export type Where<T = unknown> = unknown extends T
  ? AnyWhere
  : { [Key in keyof Connectives<0>]?: Connectives<Where<T>>[Key] } & {
      [Path in Paths<T> | RolePath | `/${string}`]?: Operand | Operators | RegExp;
    };
