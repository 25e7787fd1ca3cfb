// The options that say how stored values are read, and the paths that stand for a record's own time,
// level and message.
import { flag, invalidArgument } from '../core/arguments';
import type { OptionNames } from '../core/option-names';
import { lowerTimes, type TimeOptions, type TimeRules } from './times';

/** The values of `$level`, from the lowest rank to the highest. */
export type Level = 'trace' | 'debug' | 'info' | 'warn' | 'error' | 'fatal';

/** A path that stands for each record's own field. `$level:severity` reads one field alone in that role. */
export type RolePath = `${'$time' | '$level' | '$message'}${'' | `:${string}`}`;

/** How a query reads the values that it tests, sorts and groups. */
export interface ReadingOptions extends TimeOptions {
  /** A path that `$time` tries before the names that loggers use. */
  timeField?: string | undefined;
  /** The same for `$level`. */
  levelField?: string | undefined;
  /** The same for `$message`. */
  messageField?: string | undefined;
  /** Text that spells a number is that number wherever one is wanted, or values are ordered. */
  numericText?: boolean | undefined;
}

/** @internal */
export const READING_OPTIONS: OptionNames<ReadingOptions> = {
  timeUnit: true,
  timeZone: true,
  timeField: true,
  levelField: true,
  messageField: true,
  numericText: true,
};

/** @internal */
export const LEVELS: readonly Level[] = ['trace', 'debug', 'info', 'warn', 'error', 'fatal'];

/** @internal The option that names the field of each role. */
export const FIELD_OPTIONS = {
  $time: 'timeField',
  $level: 'levelField',
  $message: 'messageField',
} as const;

/** @internal */
export type Role = keyof typeof FIELD_OPTIONS;

/** @internal native/cbor/value/value_rules.hpp describes them. */
export type ValueRules = TimeRules & Omit<ReadingOptions, keyof TimeOptions>;

/** @internal Nothing for an ordinary path. */
export function roleOf(path: string): Role | undefined {
  return path.startsWith('$')
    ? (/^\$(?:time|level|message)(?=:|$)/.exec(path)?.[0] as Role | undefined)
    : undefined;
}

/** @internal Those options alone, of an object that may have others. */
export function readingOptionsOf(options: ReadingOptions): ReadingOptions {
  const { timeUnit, timeZone, timeField, levelField, messageField, numericText } = options;
  return { timeUnit, timeZone, timeField, levelField, messageField, numericText };
}

/** @internal Checks the options, and gives their part of a request. */
export function lowerRules(options: ReadingOptions): ValueRules {
  const rules: ValueRules = {
    numericText: flag('numericText', options.numericText),
    ...lowerTimes(options),
  };
  for (const name of Object.values(FIELD_OPTIONS)) {
    const path: unknown = options[name];
    if (path !== undefined && (typeof path !== 'string' || path === ''))
      throw invalidArgument(name, 'a path, such as "log.time"', path);
    rules[name] = path;
  }
  return rules;
}
