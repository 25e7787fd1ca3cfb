// The types of rows, worked out from the type of the records.
import type { AggregateSpec, GroupBy, Metric } from './aggregate';
import type { Level, RolePath } from './rules';
import type { Select } from './spec';

type Member<T, Key extends string> = T extends readonly (infer Element)[]
  ? Key extends `${number}`
    ? Element | undefined
    : Spread<Element, Key>
  : Key extends keyof T
    ? T[Key]
    : undefined;

/** A path that goes through an array gives what it finds in the elements. */
type Spread<Element, Path extends string> =
  Exclude<FieldAt<Element, Path>, undefined>[] | undefined;

type Dotted<T, Path extends string> = Path extends keyof T
  ? T[Path]
  : Path extends `${infer Key}.${infer Rest}`
    ? [T, Key] extends [readonly unknown[], `${number}`]
      ? FieldAt<Member<T, Key>, Rest>
      : T extends readonly (infer Element)[]
        ? Spread<Element, Path>
        : FieldAt<Member<T, Key>, Rest>
    : Member<T, Path>;

type Pointed<T, Path extends string> = unknown extends T
  ? unknown
  : Path extends `${infer Key}/${infer Rest}`
    ? Pointed<Member<T, Key>, Rest>
    : Member<T, Path>;

/** The type of the field at a path, with `undefined` if it may be absent. */
export type FieldAt<T, Path extends string> = Path extends RolePath
  ? InRole<Path> | undefined
  : Stored<T, Path>;

/** A path that is known, into records whose type is known. */
export type TypedPath<T, Path extends string> = Path &
  (unknown extends T ? never : string extends Path ? never : unknown);

type InRole<Path> = Path extends `$time${string}`
  ? Date
  : Path extends `$level${string}`
    ? Level
    : string;

type Stored<T, Path extends string> = unknown extends T
  ? unknown
  : string extends Path
    ? unknown
    : Path extends ''
      ? T
      : T extends object
        ? Path extends `/${infer Pointer}`
          ? Pointed<T, Pointer>
          : Dotted<T, Path>
        : undefined;

type Flat<T> = { [Name in keyof T]: T[Name] } & {};

/** Fields that may be absent become optional, or `null` with `missing: null`. */
type Filled<Fields, Missing> = [Missing] extends [null]
  ? { [Name in keyof Fields]: OrNull<Fields[Name]> }
  : { [Name in keyof Fields as undefined extends Fields[Name] ? never : Name]: Fields[Name] } & {
      [Name in keyof Fields as undefined extends Fields[Name] ? Name : never]?: Fields[Name];
    };

type OrNull<Value> = Value extends undefined ? null : Value;

type Selected<T, S> = S extends readonly string[]
  ? { [Path in S[number]]: FieldAt<T, Path> }
  : { -readonly [Name in keyof S]: FieldAt<T, S[Name] & string> };

/** The type of a query's rows, given the record type `T` and the `select` and `missing` options. */
export type Row<T, S extends Select | undefined, Missing = undefined> = S extends Select
  ? Flat<Filled<Selected<T, S>, Missing>>
  : T;

type KeyName<Key> = Key extends { as: infer Name extends string } ? Name : KeyPath<Key>;
type KeyPath<Key> = Key extends { path: infer Path extends string } ? Path : Key & string;

type Bucketed<Value> = unknown extends Value
  ? number | bigint | Date | undefined
  : Value extends number
    ? number
    : Value extends bigint
      ? number | bigint
      : Value extends Date | string
        ? Date
        : undefined;

type Keys<T, By> = By extends readonly GroupBy[]
  ? {
      [Key in By[number] as KeyName<Key>]: Key extends { bucket: number }
        ? Bucketed<FieldAt<T, KeyPath<Key>>>
        : Key extends { ms: number } | { calendar: string }
          ? Date | undefined
          : FieldAt<T, KeyPath<Key>>;
    }
  : object;

type Extreme<Value> = Value extends readonly (infer Element)[] ? Element | null : OrNull<Value>;

type Figure<T, M> = M extends 'count' | { count: string } | { distinct: string }
  ? number
  : M extends { sum: string }
    ? number | bigint
    : M extends { min: infer Path extends string } | { max: infer Path extends string }
      ? Extreme<FieldAt<T, Path>> | null
      : M extends { first: infer Path extends string } | { last: infer Path extends string }
        ? OrNull<FieldAt<T, Path>> | null
        : M extends { quantile: infer Path extends string }
          ? number | Extract<FieldAt<T, Path>, bigint> | null
          : number | null;

type Figures<T, Fields> =
  Fields extends Record<string, Metric>
    ? { -readonly [Name in keyof Fields]: Figure<T, Fields[Name]> }
    : { count: number };

/** The type of the rows that {@link Query.aggregate} returns for records of type `T`. */
export type GroupRow<T, Spec extends AggregateSpec, Missing = undefined> = Flat<
  Filled<Keys<T, Spec['by']>, Missing> & Figures<T, Spec['fields']>
>;
