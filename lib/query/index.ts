export type { AggregateSpec, GroupBy, Metric, SortOrder } from './aggregate';
export type { BisectOptions } from './bisect';
export type { Comparable, TimeUnit } from './operands';
export type { EncodedRows, Explanation, Query, Results } from './query';
export type { FieldAt, GroupRow, Row } from './row-types';
export type { QuerySpec, Select } from './spec';
export type { Operand, Operators, Where } from './where';
