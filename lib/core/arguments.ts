// Run-time checks of arguments, for callers who do not use TypeScript.
import { inspect, types } from 'node:util';
import { CborseekError, type Advice } from './errors';

export function invalidArgument(name: string, expected: string, value: unknown): CborseekError {
  const shown = inspect(value, {
    depth: 0,
    maxStringLength: 40,
    maxArrayLength: 4,
    breakLength: Infinity,
  });
  return new CborseekError('ERR_INVALID_ARGUMENT', `${name} must be ${expected}, not ${shown}`, {
    option: /^\w+$/.test(name) ? name : undefined,
  });
}

export function integerIn(
  name: string,
  value: unknown,
  least: number,
  most = Number.MAX_SAFE_INTEGER,
): number {
  if (Number.isInteger(value) && (value as number) >= least && (value as number) <= most)
    return value as number;
  const range =
    most === Number.MAX_SAFE_INTEGER ? `of ${least} or more` : `from ${least} to ${most}`;
  throw invalidArgument(
    name,
    least === Number.MIN_SAFE_INTEGER ? 'an integer' : `an integer ${range}`,
    value,
  );
}

export function oneOf<const T extends string>(
  name: string,
  value: unknown,
  choices: readonly T[],
): T {
  if (choices.includes(value as T)) return value as T;
  throw invalidArgument(name, `one of ${choices.map((choice) => `'${choice}'`).join(', ')}`, value);
}

export function flag(name: string, value: unknown, fallback = false): boolean {
  if (value === undefined) return fallback;
  if (typeof value === 'boolean') return value;
  throw invalidArgument(name, 'true or false', value);
}

export function isBytes(value: unknown): value is Uint8Array {
  return value instanceof Uint8Array || types.isUint8Array(value);
}

export function bytesOf(name: string, value: unknown): Uint8Array {
  if (isBytes(value)) return value;
  throw invalidArgument(name, 'a Uint8Array', value);
}

/** Throws `ERR_INVALID_ARGUMENT` without quoting the argument's value. */
export function refuse(reason: string, advice?: Advice): never {
  throw new CborseekError('ERR_INVALID_ARGUMENT', reason, advice);
}
