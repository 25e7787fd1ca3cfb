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

/** 0 or more. */
export function parseCount(text: string): number {
  return checked(parseInteger(text), 0, 'a whole number of 0 or more');
}

/** 1 or more. */
export function parsePositive(text: string): number {
  return checked(parseInteger(text), 1, 'a whole number of 1 or more');
}

/** Bytes. As in coreutils, `K`, `Ki` and `KiB` are 1,024 and `KB` is 1,000. */
export function parseSize(text: string): number {
  const [, amount = 'NaN', unit = ''] = QUANTITY.exec(text) ?? [];
  const bytes = Math.round(ungrouped(amount) * (SIZE_UNITS.get(unit.toLowerCase()) ?? NaN));
  return checked(bytes, 0, 'a size such as 4096, 64K, 100MB or 1.5GiB');
}

/** Milliseconds. The unit is required. */
export function parseDuration(text: string): number {
  const ms = asArgument(() => millisecondsOf(text));
  return checked(ms ?? NaN, 0, 'a duration such as 500ms, 30s, 5m, 1h30m or 7d');
}

/** Runs a parser of the library's, so that its refusal names the flag. */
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
  return new Option('--document', 'the file is one value, not a log of records');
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
      'of one value (default: 2G, and less for text)',
    ).argParser(parseSize),
    new Option('--max-depth <n>', 'levels of nesting (default: 1024)').argParser(parsePositive),
    new Option('--max-elements <n>', 'entries of one array or map').argParser(parsePositive),
    new Option(
      '--max-expansion <size>',
      'what references and shared keys may add to a value',
    ).argParser(parseSize),
  ];
}

export function limitsOf({
  maxItemBytes,
  maxDepth,
  maxElements,
  maxExpansion,
}: LimitFlags): Limits {
  return { maxItemBytes, maxDepth, maxElements, maxExpansion };
}

/** The options that say how values are read, unless the command has them already. */
export function readsValues(command: Command): Command {
  const options = [
    new Option('--time-field <path>', 'a field to try first for the time'),
    new Option('--level-field <path>', 'a field to try first for the level'),
    new Option('--message-field <path>', 'a field to try first for the message'),
    new Option('--time-unit <unit>', 'of times kept as numbers (default: by their size)').choices([
      's',
      'ms',
      'us',
      'ns',
    ]),
    new Option(
      '--time-zone <zone>',
      'the zone of times that have no offset, and of those that are shown: +01:00, Europe/Paris or local',
    ),
  ];
  if (!command.options.some(({ long }) => long === options[0]!.long))
    for (const option of options) command.addOption(option);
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

/** Those flags as the library takes them. */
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
      'cover these fields in every stripe, beside those that it chooses',
    ).argParser(parseList),
    new Option('--no-summarize', 'keep no stripes'),
    new Option(
      '--words [paths]',
      'keep filters of the words in these fields, or in all text, so that searches skip blocks',
    ).argParser(parseList),
    new Option('--no-words', 'drop them'),
    new Option('--checksums', 'keep a checksum of each 4 KiB, as by default'),
    new Option('--no-checksums', "keep none, and so write boring's bytes"),
  ];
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
    new Option('--keep <n>', 'delete all but the newest n closed segments').argParser(parseCount),
    new Option(
      '--keep-for <duration>',
      'delete the segments that were closed longer ago',
    ).argParser(parseDuration),
    new Option('--keep-size <size>', 'keep at most so many bytes of closed segments').argParser(
      parseSize,
    ),
  ];
}

/** In the library's terms, or nothing if no limit was given. */
export function retentionOf(flags: RetentionFlags): RetentionOptions | undefined {
  const { keep, keepFor: keepMs, keepSize: keepBytes } = flags;
  return (keep ?? keepMs ?? keepBytes) === undefined ? undefined : { keep, keepMs, keepBytes };
}
