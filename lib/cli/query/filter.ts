// The options that make a filter.
import { InvalidArgumentError, type Command } from 'commander';
import {
  parseFilter,
  parseMoment,
  parseWhere,
  type FilterOptions,
  type FilterText,
  type Records,
  type Where,
} from '../..';
import { asArgument, readingOf, readsValues } from '../flags';
import { queried, type Log } from '../inputs';

export interface FilterFlags extends FilterText {
  /** A condition that the verb itself adds, such as the pattern of `grep`. */
  condition?: Where;
}

const CONDITIONS_HELP = `
Conditions:
  A condition of --where compares a field with a value. Quote it in a shell.
    =  !=          equals, or does not equal      level=error
                   (a list matches any value)     service=api,auth
    <  <=  >  >=   is less or greater than        http.status>=500
    ^=  !^=        starts with, or does not       http.path^=/v1/
    *=  !*=        contains, or does not          msg*=timeout
    ~=  !~=        matches a regex, or does not   msg~=/timed? out/i
    ?              is present                     user?
  Combine conditions with and, or, not and parentheses. Level names compare by
  rank, as in level>=warn. A value in double quotes is always literal text.
  A condition may also be a JSON filter, such as {"tags":{"$size":2}}.`;

export function filtersRecords(command: Command): Command {
  return readsValues(
    command
      .addHelpText('after', CONDITIONS_HELP)
      .optionsGroup('Filtering:')
      .option(
        '-w, --where <condition>',
        'match only records that meet this condition (see Conditions below); if repeated, all must hold',
        checkWhere,
      )
      .option(
        '--since <time>',
        'match only records at or after this time, such as 2024-03-01T12:00:00Z, 12:00, yesterday, or an age such as 15m',
        checkBound,
      )
      .option(
        '--until <time>',
        'match only records before this time, written as for --since',
        checkBound,
      ),
  );
}

/** Only checks the syntax. The condition is parsed again once `--time-zone` is known. */
function checkWhere(text: string, earlier: readonly string[] = []): string[] {
  asArgument(() => parseWhere(text));
  return [...earlier, text];
}

/** A count since 1970 is checked once `--time-unit` and the log are known. */
function checkBound(text: string): string {
  if (/^@?-?\d[\d.eE+]*$/.test(text) || asArgument(() => parseMoment(text))) return text;
  throw new InvalidArgumentError(
    'Expected a time such as 2024-03-01T12:00:00Z, 2024-03-01, 12:00 or yesterday, or an age such as 15m.',
  );
}

export async function filterFor(log: Log | Records, flags: FilterFlags): Promise<FilterOptions> {
  const { where, since, until, condition } = flags;
  const filter = await parseFilter(queried(log), { where, since, until, ...readingOf(flags) });
  return condition ? { ...filter, where: { $and: [filter.where ?? {}, condition] } } : filter;
}

export function filtersAny({ where, since, until }: FilterOptions): boolean {
  return (where ?? since ?? until) !== undefined;
}
