// A misspelt option would otherwise give a wrong answer that looks right.
import { CborseekError } from './errors';
import { invalidArgument } from './arguments';

/** @internal Every option of `T`. The compiler keeps it in step with the type. */
export type OptionNames<T> = Readonly<Record<keyof T, true>>;

/** @internal */
export function refuseUnknownKeys(owner: string, value: object, known: readonly string[]): void {
  const unknown = Object.keys(value).find((key) => !known.includes(key));
  if (unknown === undefined) return;
  throw new CborseekError(
    'ERR_INVALID_ARGUMENT',
    `${owner} has no option ${JSON.stringify(unknown)}; it takes ${known.join(', ')}`,
  );
}

/** @internal Refuses what is not an object of these options. It may be left out. */
export function checkOptionNames<T extends object>(
  owner: string,
  options: T | undefined,
  names: NoInfer<OptionNames<T>>,
): void {
  const given: unknown = options;
  if (given === undefined) return;
  if (typeof given !== 'object' || given === null || Array.isArray(given))
    throw invalidArgument(`the options of ${owner}`, 'an object', given);
  // Some callers come here for each record, so the usual case allocates nothing.
  for (const key in given)
    if (!Object.hasOwn(names, key)) refuseUnknownKeys(owner, given, Object.keys(names));
}
