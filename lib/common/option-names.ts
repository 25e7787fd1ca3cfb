// A misspelt option would otherwise give a wrong answer that looks right.
import type { DecodeOptions, EncodeOptions, Limits } from '../codec/options';
import type { IndexOptions } from '../codec/index-options';
import { CborseekError } from '../errors';
import { invalidArgument } from './arguments';
import type { TaskOptions } from './task-options';

/** @internal Every option of `T`. The compiler keeps it in step with the type. */
export type OptionNames<T> = Readonly<Record<keyof T, true>>;

/** @internal */
export const TASK_OPTIONS: OptionNames<TaskOptions> = { signal: true, onProgress: true };

/** @internal */
export const LIMIT_OPTIONS: OptionNames<Limits> = {
  maxDepth: true,
  maxItemBytes: true,
  maxElements: true,
  maxExpansion: true,
};

/** @internal */
export const DECODE_OPTIONS: OptionNames<DecodeOptions> = {
  invalidUtf8: true,
  strict: true,
  keywords: true,
  tags: true,
  ...LIMIT_OPTIONS,
};

/** @internal */
export const ENCODE_OPTIONS: OptionNames<EncodeOptions> = {
  profile: true,
  stringref: true,
  shapes: true,
  shapedMaps: true,
  dates: true,
  tags: true,
  maxDepth: true,
};

/** @internal */
export const INDEX_OPTIONS: OptionNames<IndexOptions> = {
  stride: true,
  indexMin: true,
  nodes: true,
  summarize: true,
  checksums: true,
};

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
  refuseUnknownKeys(owner, given, Object.keys(names));
}
