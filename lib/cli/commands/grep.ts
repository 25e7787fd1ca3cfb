import { readFileSync } from 'node:fs';
import { Option, type Command } from 'commander';
import type { Search, Where } from '../..';
import { collect, parseCount } from '../flags';
import { FILES_HELP, logsIn } from '../inputs';
import { failAsGrepDoes, harmless, say, UsageError } from '../messages';
import { write } from '../output';
import { printRows, printsRows, type RowFlags } from '../query/rows';
import { selectInPieces, selectsRecords } from '../query/selection';
import { withReadingOptions } from '../reading';
import { shownName } from '../remote';
import { examples } from '../verbs';

interface Flags extends RowFlags {
  regexp?: string[];
  file?: string[];
  extendedRegexp?: boolean;
  fixedStrings?: boolean;
  ignoreCase?: boolean;
  word?: boolean;
  invertMatch?: boolean;
  in?: string;
  count?: boolean;
  filesWithMatches?: boolean;
  quiet?: boolean;
  maxCount?: number;
}

const SPECIAL = /[\\^$.*+?()[\]{}|/]/g;
const MOST_APART = 8;
/** A pattern may have 10,000 characters, and an escape takes six. */
const GROUP_CHARACTERS = 1500;

export function define(command: Command): void {
  command
    .summary('search the values of records for text')
    .description(
      'Print the records in which any value contains a text or matches a regular expression. Keys and byte strings are not searched.',
    )
    .usage('[options] <pattern> <files...>')
    .argument(
      '[pattern]',
      "the text to find, or with -E a regular expression in JavaScript's syntax",
    )
    .argument('[files...]', FILES_HELP)
    .optionsGroup('Searching:')
    .option(
      '-e, --regexp <pattern>',
      'search for this pattern instead of the first argument; may be repeated',
      collect,
    )
    .option(
      '-f, --file <file>',
      'read patterns from this file, one on each line; may be repeated',
      collect,
    )
    .option('-E, --extended-regexp', 'treat patterns as regular expressions')
    .addOption(
      new Option('-F, --fixed-strings', 'treat patterns as literal text (the default)').conflicts(
        'extendedRegexp',
      ),
    )
    .option('-i, --ignore-case', 'ignore the difference between upper and lower case')
    .option('--word', 'match only whole words (-w is short for --where)')
    .option('-v, --invert-match', 'select the records that do not match the pattern')
    .option('--in <path>', 'search only within this field')
    .optionsGroup('Output:')
    .option('-c, --count', 'print only the total number of matching records')
    .option('-l, --files-with-matches', 'print only the names of the logs that have a match')
    .option('-q, --quiet', 'print nothing, and report the result through the exit status')
    .addOption(
      new Option('-m, --max-count <n>', 'stop after n matches, as --limit does')
        .argParser(parseCount)
        .conflicts('limit')
        .helpGroup('Filtering:'),
    );
  withReadingOptions(printsRows(selectsRecords(command), ['count', 'filesWithMatches']))
    .addHelpText(
      'after',
      '\nExit status: 0 if a record matched, 1 if none did, 2 for any error, 3 if data was skipped.',
    )
    .addHelpText(
      'after',
      examples(
        "cborseek grep 'timed out' events.cbor --format pretty",
        "cborseek grep -iE 'e(conn|timed)' logs/ --in err --since 1h -C 2",
        'cborseek grep --word -c deadlock events.cbor',
      ),
    )
    .action(grep);
}

function searchFor(patterns: string[], { extendedRegexp, ignoreCase, word }: Flags): Search {
  const manner = { ignoreCase, word, printed: true };
  if (!extendedRegexp && patterns.length === 1) return { text: patterns[0]!, ...manner };
  const sources = patterns.map((text) => (extendedRegexp ? text : text.replace(SPECIAL, '\\$&')));
  if (sources.some((source) => /\[:[a-z]+:\]/.test(source)))
    throw new UsageError(
      'POSIX classes such as [:digit:] are not supported; write \\d, \\s, \\w or \\p{L}',
    );
  // The `u` flag refuses harmless escapes such as \- and \:.
  const needless = /\\([^\w\\^$.*+?()[\]{}|/])|\\./gsu;
  const source = sources.join('|').replace(needless, (all, one?: string) => {
    // GNU grep uses \< and \> for the start and the end of a word.
    if (one === '<' || one === '>') return '\\b';
    return one ? `\\u{${one.codePointAt(0)!.toString(16)}}` : all;
  });
  try {
    return { text: new RegExp(source, 'u'), ...manner };
  } catch (error) {
    throw new UsageError((error as Error).message);
  }
}

/** A blank line would match every record. */
function linesOf(file: string): string[] {
  const bytes = readFileSync(file === '-' ? 0 : file);
  const encoding = bytes[0] === 0xff && bytes[1] === 0xfe ? 'utf-16le' : 'utf-8';
  return new TextDecoder(encoding)
    .decode(bytes)
    .split(/\r\n?|\n/)
    .filter((line) => line !== '');
}

function inGroups(patterns: string[]): string[][] {
  const groups: string[][] = [];
  let room = 0;
  for (const pattern of patterns) {
    if ((room -= pattern.length + 1) < 0) {
      groups.push([]);
      room = GROUP_CHARACTERS - pattern.length;
    }
    groups.at(-1)!.push(pattern);
  }
  return groups;
}

async function grep(first: string | undefined, rest: string[], given: Flags): Promise<void> {
  failAsGrepDoes();
  const operands = first === undefined ? [] : [first, ...rest];
  const typed = (given.regexp ?? given.file) ? (given.regexp ?? []) : operands.splice(0, 1);
  const patterns = [
    ...typed.flatMap((text) => text.split('\n')),
    ...(given.file ?? []).flatMap(linesOf),
  ];
  if (patterns.length === 0)
    throw new UsageError('give a pattern to search for, followed by the files to search');
  const files = operands.length > 0 ? operands : ['-'];
  const within = (search: Search): Where =>
    given.in === undefined ? { $search: search } : { [given.in]: { $search: search } };
  // A few patterns are fastest as separate searches. Many are joined into groups of GROUP_CHARACTERS.
  const groups =
    patterns.length <= MOST_APART ? patterns.map((pattern) => [pattern]) : inGroups(patterns);
  const found = { $or: groups.map((group) => within(searchFor(group, given))) };
  const condition = given.invertMatch ? { $not: found } : found;
  const flags = {
    ...given,
    condition,
    highlight: searchFor(patterns.length > MOST_APART ? groups[0]! : patterns, given),
    limit: given.maxCount ?? given.limit,
  };

  if ((await report(files, flags)) > 0 || flags.explain) return;
  if (
    !flags.extendedRegexp &&
    !flags.fixedStrings &&
    patterns.some((text) => /\.\*|\||\\[a-z]|^\^|\$$/.test(text))
  )
    say('the pattern was taken as text; -E makes it a regular expression');
  process.exitCode ??= 1;
}

/** Returns whether, or how many, records matched. */
async function report(files: string[], flags: Flags): Promise<number> {
  const count = (names: string[], limit = flags.limit): Promise<number> =>
    selectInPieces(names, { ...flags, limit }, ({ log, spec, diagnosis }) =>
      log.query({ ...spec, diagnosis: flags.count ? diagnosis : undefined }).count(),
    );
  if (flags.quiet) return count(files, 1);
  if (!flags.count && !flags.filesWithMatches) return printRows(files, flags);
  let total = 0;
  if (flags.count) await write(`${(total = await count(files))}\n`);
  for (const { name, inputs } of flags.count ? [] : logsIn(files, flags)) {
    if ((await count(inputs, 1)) === 0) continue;
    total++;
    await write(`${harmless(shownName(name))}\n`);
  }
  return total;
}
