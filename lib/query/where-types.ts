// The types of filters.
import type { Comparable } from './operands';
import type { Search } from './pattern/search';
import type { RolePath } from './rules';

/** A value that a field can equal. `null` also matches a field that is absent. */
export type Operand = Comparable | null | readonly unknown[];

/**
 * A type for `$type`, by its MongoDB name. An integer is an `'int'` up to 32 bits, a `'long'` up to
 * 64 bits, and a `'decimal'` beyond that.
 */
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

/**
 * Conditions on one field, all of which must hold. Most operators match an array if they match one
 * of its elements.
 */
export interface Operators {
  /** Matches a field that equals the value. */
  $eq?: Operand | object;
  /** Matches whenever `$eq` would not. */
  $ne?: Operand | object;
  /** Matches a field that is greater than the value. */
  $gt?: Comparable | null;
  /** Matches a field that is greater than or equal to the value. */
  $gte?: Comparable | null;
  /** Matches a field that is less than the value. */
  $lt?: Comparable | null;
  /** Matches a field that is less than or equal to the value. */
  $lte?: Comparable | null;
  /** Matches a field that equals one of the values. */
  $in?: readonly (Operand | object)[];
  /** Matches whenever `$in` would not. */
  $nin?: readonly (Operand | object)[];
  /** Matches a field that is present if `true`, or absent if `false`. */
  $exists?: boolean;
  /** Matches text that starts with this string. */
  $startsWith?: string;
  /** Matches text that contains this string. */
  $contains?: string;
  /** Matches text in which the regular expression finds a match. */
  $regex?: RegExp | string;
  /** The flags for `$regex`: any of `i`, `m`, `s`, `u` and `v`. */
  $options?: string;
  /** Matches if the text or pattern occurs in any value within the field, at any depth. */
  $search?: Search;
  /** Matches an array in which a single element meets all of these conditions. */
  $elemMatch?: Operators | AnyWhere;
  /** Matches a field that meets `$eq` for each of the values, as an array that has them all does. */
  $all?: readonly (Operand | object)[];
  /** Matches an array of exactly this length. */
  $size?: number;
  /** Matches a field of this type, or of one of these types. MongoDB's type numbers work too. */
  $type?: TypeName | number | readonly (TypeName | number)[];
  /** Matches whenever these conditions do not. */
  $not?: Operators | RegExp;
}

/** The operators that combine filters or test a whole record. */
export interface Connectives<Filter> {
  /** Matches if all of the filters match. */
  $and?: readonly Filter[];
  /** Matches if at least one of the filters matches. */
  $or?: readonly Filter[];
  /** Matches if none of the filters matches. */
  $nor?: readonly Filter[];
  /** Matches if the filter does not. */
  $not?: Filter;
  /** Matches if the text or pattern occurs in any value of the record, at any depth. */
  $search?: Search;
}

/** A filter on records of any type. */
export interface AnyWhere extends Connectives<AnyWhere> {
  /** Any other key is a path, with a value to equal or conditions to meet. */
  [path: string]: Operand | Operators | AnyWhere | Search | undefined;
}

type Below<T, Depth extends unknown[]> = unknown extends T
  ? `.${string}`
  : T extends Comparable
    ? never
    : T extends object
      ? `.${Paths<T, [...Depth, 0]>}`
      : never;

/** The dotted paths of a type. Below six levels, any path is accepted. */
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
 * A filter in MongoDB's style. It maps paths to values or conditions, all of which must hold.
 *
 * With a record type, as in `satisfies Where<Event>`, it accepts only that type's paths, role paths
 * such as `$time`, and JSON Pointers.
 */
export type Where<T = unknown> = unknown extends T
  ? AnyWhere
  : { [Key in keyof Connectives<0>]?: Connectives<Where<T>>[Key] } & {
      [Path in Paths<T> | RolePath | `/${string}`]?: Operand | Operators | RegExp;
    };
