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
  /** What the verb itself adds. */
  condition?: Where;
}

export function filtersRecords(command: Command): Command {
  return readsValues(
    command
      .option(
        '-w, --where <condition>',
        "as level=error,warn or 'http.status>=500 and not user?', or JSON; may repeat",
        checkWhere,
      )
      .option(
        '--since <time>',
        'from this time on: 2024-03-01T12:00:00Z, 12:00, yesterday, or an age such as 15m',
        checkBound,
      )
      .option('--until <time>', 'before this time', checkBound),
  );
}

/** A condition is read again once `--time-zone` is known. */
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
