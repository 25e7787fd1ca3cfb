/** @internal Stands for "no such record", since a record may be `undefined`. */
export const ABSENT = Symbol('absent');
