// `--select`, `--omit` and `--sort`, and how their rows are printed.
import { Option } from 'commander';
import type { PrintOptions, QuerySpec, Search, SortOrder } from '../..';
import { parseList } from '../flags';
import { UsageError } from '../messages';
import { printOptions, type FormatFlags } from '../printing';

export interface ColumnFlags extends FormatFlags {
  select?: string[];
  omit?: string[];
  /** What the verb looks for. */
  highlight?: Search;
}

export type Columns = Pick<QuerySpec<Record<string, string> | undefined>, 'select' | 'omit'>;

export function columnOptions(): Option[] {
  return [
    new Option(
      '--select <paths>',
      'print only these comma-separated fields, each given as PATH or NAME=PATH',
    ).argParser(parseList),
    new Option('--omit <paths>', 'print every field except these')
      .argParser(parseList)
      .conflicts('select'),
  ].map((option) => option.helpGroup('Output:'));
}

export function sortOption(): Option {
  return new Option(
    '--sort <paths>',
    'sort by these fields, or by these columns of the groups; -PATH or PATH:desc sorts in descending order',
  )
    .argParser(parseList)
    .helpGroup('Ordering:');
}

export function columnsOf({ select, omit }: ColumnFlags): Columns {
  return { select: select && namedPaths(select), omit };
}

/** `labels` are the keys that come before each `record`. */
export function rowPrinting(
  flags: ColumnFlags & { explain?: boolean },
  labels: string[] = [],
): PrintOptions {
  const options = printOptions(flags);
  const names = flags.select && !flags.explain ? Object.keys(namedPaths(flags.select)) : undefined;
  if (flags.raw && (labels.length > 0 || (names && names.length > 1)))
    throw new UsageError(
      '--raw prints one value for each row, so --select may name only one field, and no position or source can be added',
    );
  const columns =
    names && labels.length > 0 ? [...labels, ...names.map((name) => `record.${name}`)] : names;
  return {
    ...options,
    columns,
    highlight: options.colors && !flags.raw ? flags.highlight : undefined,
  };
}

/** `--reverse` inverts each sort order. */
export function ordersOf({
  sort = [],
  reverse = false,
}: {
  sort?: string[];
  reverse?: boolean;
}): Record<string, SortOrder> {
  const orderOf = (entry: string): [string, SortOrder] => {
    const [, sign, path = entry, suffix = ''] =
      /^([-+]?)(.+?)(?:[: ](asc|desc))?$/is.exec(entry) ?? [];
    const descends = sign === '-' || suffix.toLowerCase() === 'desc';
    return [path, descends === reverse ? 'asc' : 'desc'];
  };
  return Object.fromEntries(sort.map(orderOf));
}

function namedPaths(entries: string[]): Record<string, string> {
  const paths = new Map<string, string>();
  for (const entry of entries) {
    const [, name = entry, path = entry] = /^([^/=][^=]*)=(.+)$/.exec(entry) ?? [];
    if ((paths.get(name) ?? path) !== path)
      throw new UsageError(
        `two columns would be named ${name}; rename one, as in --select NAME=${path}`,
      );
    paths.set(name, path);
  }
  return Object.fromEntries(paths);
}
