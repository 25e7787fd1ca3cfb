// Parsers of arguments and option values, and the options that several verbs share.
import { InvalidArgumentError, Option, type Command } from 'commander';
import {
  CborseekError,
  parseDuration as millisecondsOf,
  type FileKind,
  type Limits,
  type ReadingOptions,
  type RetentionOptions,
  type SealOptions,
} from '..';

/** Digits, which may be grouped as in `1,000,000` or `1_000_000`. */
const DIGITS = String.raw`\d+|\d{1,3}(?:[,_]\d{3})+`;
const INTEGER = new RegExp(`^[+-]?(?:${DIGITS})$`);
const QUANTITY = new RegExp(String.raw`^((?:${DIGITS})(?:\.\d+)?) ?([a-z]*)$`, 'i');

const SIZE_UNITS = new Map([
  ['', 1],
  ['b', 1],
  ...[...'kmgt'].flatMap((prefix, i): [string, number][] => [
    [prefix, 1024 ** (i + 1)],
    [`${prefix}i`, 1024 ** (i + 1)],
    [`${prefix}ib`, 1024 ** (i + 1)],
    [`${prefix}b`, 1000 ** (i + 1)],
  ]),
]);

const ungrouped = (digits: string): number => Number(digits.replace(/[,_]/g, ''));

function checked(value: number, least: number, expected: string): number {
  if (Number.isSafeInteger(value) && value >= least) return value;
  throw new InvalidArgumentError(`Expected ${expected}.`);
}

export function parseInteger(text: string): number {
  return checked(INTEGER.test(text) ? ungrouped(text) + 0 : NaN, -Infinity, 'a whole number');
}

/** Parses a whole number of 0 or more. */
export function parseCount(text: string): number {
  return checked(parseInteger(text), 0, 'a whole number of 0 or more');
}

/** Parses a whole number of 1 or more. */
export function parsePositive(text: string): number {
  return checked(parseInteger(text), 1, 'a whole number of 1 or more');
}

/** Parses a size into bytes. As in coreutils, `K`, `Ki` and `KiB` are 1,024 and `KB` is 1,000. */
export function parseSize(text: string): number {
  const [, amount = 'NaN', unit = ''] = QUANTITY.exec(text) ?? [];
  const bytes = Math.round(ungrouped(amount) * (SIZE_UNITS.get(unit.toLowerCase()) ?? NaN));
  return checked(bytes, 0, 'a size such as 4096, 64K, 100MB or 1.5GiB');
}

/** Parses a duration into milliseconds. The unit is required. */
export function parseDuration(text: string): number {
  const ms = asArgument(() => millisecondsOf(text));
  return checked(ms ?? NaN, 0, 'a duration such as 500ms, 30s, 5m, 1h30m or 7d');
}

/** Runs one of the library's parsers, and converts its error so that Commander names the flag. */
export function asArgument<T>(parse: () => T): T {
  try {
    return parse();
  } catch (error) {
    if (!(error instanceof CborseekError)) throw error;
    throw new InvalidArgumentError(`${error.message[0]!.toUpperCase()}${error.message.slice(1)}.`);
  }
}

/** Permission bits, in octal as for `chmod`. */
export function parseFileMode(text: string): number {
  const [, digits] = /^(?:0o?)?([0-7]{3})$/.exec(text) ?? [];
  return checked(parseInt(digits ?? '', 8), 0o600, 'an octal mode from 600 to 777, such as 640');
}

/** Names separated by commas. The option may repeat. */
export function parseList(text: string, earlier: readonly string[] = []): string[] {
  const names = text.split(',').map((name) => name.trim());
  if (names.includes('')) throw new InvalidArgumentError('Expected names separated by commas.');
  return [...earlier, ...names];
}

/** Every value of an option that may repeat. */
export function collect(text: string, earlier: readonly string[] = []): string[] {
  return [...earlier, text];
}

export function documentOption(): Option {
  return new Option('--document', 'treat the file as one value instead of a log of records');
}

export function kindOf({ document }: { document?: boolean }): FileKind {
  return document ? 'document' : 'sequence';
}

/** What {@link limitOptions} parse to. */
export type LimitFlags = Limits;

/** The options of every verb that reads values. */
export function limitOptions(): Option[] {
  return [
    new Option(
      '--max-item-bytes <size>',
      'the largest value to accept (default: 2G, and less for text input)',
    ).argParser(parseSize),
    new Option('--max-depth <n>', 'the deepest nesting to accept (default: 1024)').argParser(
      parsePositive,
    ),
    new Option('--max-elements <n>', 'the most entries to accept in one array or map').argParser(
      parsePositive,
    ),
    new Option(
      '--max-expansion <size>',
      'the most bytes that references and shared keys may add to a value',
    ).argParser(parseSize),
  ].map((option) => option.helpGroup('Limits:'));
}

export function limitsOf({
  maxItemBytes,
  maxDepth,
  maxElements,
  maxExpansion,
}: LimitFlags): Limits {
  return { maxItemBytes, maxDepth, maxElements, maxExpansion };
}

/** Adds the options for times, levels and messages, unless the command already has them. */
export function readsValues(command: Command): Command {
  const options = [
    new Option(
      '--time-field <path>',
      "the field that holds a record's time, tried before the usual names",
    ),
    new Option(
      '--level-field <path>',
      "the field that holds a record's level, tried before the usual names",
    ),
    new Option(
      '--message-field <path>',
      "the field that holds a record's message, tried before the usual names",
    ),
    new Option(
      '--time-unit <unit>',
      'the unit of numeric timestamps, by default inferred from their magnitude',
    ).choices(['s', 'ms', 'us', 'ns']),
    new Option(
      '--time-zone <zone>',
      'the zone of timestamps that have no offset, and the zone in which times are shown, such as +01:00, Europe/Paris or local',
    ),
  ];
  if (!command.options.some(({ long }) => long === options[0]!.long))
    for (const option of options) command.addOption(option.helpGroup('Times and log fields:'));
  return command;
}

export function readingOf({
  timeField,
  levelField,
  messageField,
  timeUnit,
  timeZone,
}: ReadingOptions): ReadingOptions {
  return { timeField, levelField, messageField, timeUnit, timeZone };
}

/** What {@link indexOptions} parse to. */
export interface IndexFlags {
  stride?: number;
  summarize?: string[] | false;
  words?: boolean | string[];
  checksums?: boolean;
}

/** Converts the index flags to the library's options. */
export function indexingOf({
  stride,
  summarize,
  words,
  checksums,
}: IndexFlags): Pick<SealOptions, keyof IndexFlags> {
  return { stride, summarize: summarize === false ? [] : summarize, words, checksums };
}

/** The options of every verb that writes an index. */
export function indexOptions(): Option[] {
  return [
    new Option('--stride <n>', 'index every nth record (default: 16)').argParser(parsePositive),
    new Option(
      '--summarize <paths>',
      'summarize these fields as well as the ones chosen automatically, so that queries on them can skip blocks',
    ).argParser(parseList),
    new Option('--no-summarize', 'write no field summaries or stored columns (stripes)'),
    new Option(
      '--words [paths]',
      'write word filters for these fields, or for all text, so that searches can skip blocks',
    ).argParser(parseList),
    new Option('--no-words', 'write no word filters, and remove any that exist'),
    new Option('--checksums', 'write a checksum for every 4 KiB (the default)'),
    new Option('--no-checksums', 'write no checksums, as the Clojure library boring does'),
  ].map((option) => option.helpGroup('Indexing:'));
}

/** What {@link retentionOptions} parse to. */
export interface RetentionFlags {
  keep?: number;
  keepFor?: number;
  keepSize?: number;
}

/** The options of every verb that deletes old segments. */
export function retentionOptions(): Option[] {
  return [
    new Option(
      '--keep <n>',
      'keep the newest n closed segments, and delete the older ones',
    ).argParser(parseCount),
    new Option(
      '--keep-for <duration>',
      'delete segments that were closed more than this long ago, such as 30d',
    ).argParser(parseDuration),
    new Option(
      '--keep-size <size>',
      'delete the oldest closed segments until the rest fit in this size, such as 20G',
    ).argParser(parseSize),
  ].map((option) => option.helpGroup('Retention:'));
}

/** Converts the retention flags to the library's options. Returns undefined if no limit was given. */
export function retentionOf(flags: RetentionFlags): RetentionOptions | undefined {
  const { keep, keepFor: keepMs, keepSize: keepBytes } = flags;
  return (keep ?? keepMs ?? keepBytes) === undefined ? undefined : { keep, keepMs, keepBytes };
}
