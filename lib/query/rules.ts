// The options that say how stored values are read, and the paths that stand for a record's own time,
// level and message.
import { flag, invalidArgument } from '../core/arguments';
import type { OptionNames } from '../core/option-names';
import { lowerTimes, type TimeOptions, type TimeRules } from './times';

/** The values of `$level`, from the lowest rank to the highest. */
export type Level = 'trace' | 'debug' | 'info' | 'warn' | 'error' | 'fatal';

/**
 * A path that finds a record's time, level or message under any of the names that loggers use. A
 * suffix, as in `$level:severity`, reads only the named field in that role.
 */
export type RolePath = `${'$time' | '$level' | '$message'}${'' | `:${string}`}`;

/** How a query reads the values that it tests, sorts and groups. */
export interface ReadingOptions extends TimeOptions {
  /** A path that `$time` tries before the names that loggers use. */
  timeField?: string | undefined;
  /** A path that `$level` tries before the names that loggers use. */
  levelField?: string | undefined;
  /** A path that `$message` tries before the names that loggers use. */
  messageField?: string | undefined;
  /**
   * Treats text that spells a number as that number, wherever a number is needed or values are
   * ordered.
   *
   * @defaultValue `false`, except in `parseFilter`.
   */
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

/** @internal Returns the role that a path names, or `undefined` for an ordinary path. */
export function roleOf(path: string): Role | undefined {
  return path.startsWith('$')
    ? (/^\$(?:time|level|message)(?=:|$)/.exec(path)?.[0] as Role | undefined)
    : undefined;
}

/** @internal Picks the reading options out of an object that may have others. */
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
