// The options that say which records `query` and `count` are about.
import { InvalidArgumentError, Option, type Command } from 'commander';
import {
  Dataset,
  openSequence,
  Printer,
  type Cursor,
  type QuerySpec,
  type Records,
  type TimeUnit,
} from '../..';
import { parseCount, parsePositive } from '../flags';
import { openLog, openLogOrPipe, openOptions, reportFlaws } from '../inputs';
import { UsageError } from '../messages';
import { untilCut } from '../printing';
import type { ReadingFlags } from '../reading';
import { sayDoubts } from './doubts';
import { checkBound, checkWhere, parseBound, parseWhere, type Zones } from './where';

export interface SelectionFlags extends ReadingFlags {
  where?: string[];
  since?: string;
  until?: string;
  timeField?: string;
  timeUnit?: TimeUnit;
  timeZone?: string;
  limit?: number;
  shard?: [number, number];
  threads?: number;
  explain?: boolean;
}

const TIME_FIELDS = ['ts', 'time', 'timestamp', '@timestamp'];
const SAMPLED_RECORDS = 100;
/** So much of a pipe is kept, to judge the query by. */
const SAMPLED_BYTES = 8 * 2 ** 20;

export function selectsRecords(command: Command): Command {
  return command
    .option(
      '-w, --where <condition>',
      "as level=error or 'http.status>=500', or JSON; may repeat",
      checkWhere,
    )
    .option(
      '--since <time>',
      'from this time on, as 2024-03-01T12:00:00Z, or from 15m ago',
      checkBound,
    )
    .option('--until <time>', 'before this time', checkBound)
    .option('--time-field <path>', `where the time is (default: ${TIME_FIELDS.join(', ')})`)
    .addOption(
      new Option('--time-unit <unit>', 'of times kept as numbers (default: by their size)').choices(
        ['s', 'ms', 'us', 'ns'],
      ),
    )
    .option('--time-zone <zone>', 'of times with none, as +01:00 or Europe/Paris')
    .option('--limit <n>', 'stop after this many matches', parseCount)
    .option('--shard <k/n>', 'only part k of n, counted from 0', parseShard)
    .option('--threads <n>', 'how many threads to use (default: every core)', parsePositive)
    .option('--explain', 'print how many blocks would be read and skipped, and read none');
}

function parseShard(text: string): [number, number] {
  const [k, n] = /^(\d+)\/(\d+)$/.exec(text)?.slice(1).map(Number) ?? [];
  if (k !== undefined && n !== undefined && k < n) return [k, n];
  throw new InvalidArgumentError('Expected K/N with K from 0 to N-1, such as 0/4.');
}

/** A log to query, whose record 0 has the position `first` in the input. */
export interface Selection {
  log: Records;
  first: number;
  spec: Pick<QuerySpec, 'where' | 'timeUnit' | 'timeZone' | 'limit' | 'shard' | 'threads'>;
}

/** All the inputs as one log. */
export async function selectWhole(
  files: string[],
  flags: SelectionFlags,
): Promise<Selection & { log: Dataset }> {
  const log = await openLog(files, flags);
  return { log, first: 0, spec: specFor(log, flags) };
}

export function doubtSelection(
  { log, spec }: Selection,
  flags: SelectionFlags,
  matches: number,
  select?: QuerySpec['select'],
  partial = matches === flags.limit,
): Promise<void> {
  return sayDoubts(
    log,
    { ...spec, select },
    { conditions: flags.where, matched: matches > 0, partial },
  );
}

/**
 * Calls `use` on the inputs as one log, or on each piece of a pipe as it comes. `use` gives the number
 * of its matches, and their total is returned.
 */
export async function selectInPieces(
  files: string[],
  flags: SelectionFlags,
  use: (selection: Selection) => Promise<number>,
  select?: QuerySpec['select'],
): Promise<number> {
  const input = await (flags.shard ? openLog : openLogOrPipe)(files, flags);
  if (input instanceof Dataset) {
    const selection = { log: input, first: 0, spec: specFor(input, flags) };
    const matches = await use(selection);
    await doubtSelection(selection, flags, matches, select);
    if (matches !== flags.limit) reportFlaws(input);
    return matches;
  }

  // Printed as CBOR, each piece is of whole records that stand alone.
  const splitter = new Printer({ format: 'cbor' });
  let spec: Selection['spec'] | undefined;
  const sample: Uint8Array[] = [];
  let bytes = 0;
  let [first, matches] = [0, 0];
  const take = async (pieces: Iterable<Uint8Array>): Promise<void> => {
    for (const piece of pieces) {
      const log = openSequence(piece, { ...openOptions(flags), index: 'ignore' });
      spec ??= specFor(log, flags);
      matches += await use({
        log,
        first,
        spec: { ...spec, limit: flags.limit && flags.limit - matches },
      });
      if (bytes < SAMPLED_BYTES) sample.push(piece);
      bytes += piece.length;
      first += log.length;
      log.close();
    }
  };
  for await (const chunk of input) {
    await take(splitter.bytes(chunk));
    if (matches === flags.limit) break;
  }
  if (matches !== flags.limit) await untilCut(() => take(splitter.end()));
  if (spec) {
    const log = openSequence(Buffer.concat(sample), { ...openOptions(flags), index: 'ignore' });
    await doubtSelection(
      { log, first: 0, spec },
      flags,
      matches,
      select,
      bytes > SAMPLED_BYTES || matches === flags.limit,
    );
  }
  return matches;
}

function specFor(log: Records, flags: SelectionFlags): Selection['spec'] {
  const { since, until, timeUnit, timeZone, limit, shard, threads } = flags;
  // A day alone is in UTC, so the days that it is compared with must be too.
  const zones: Zones = (path) =>
    timeZone !== undefined && path !== undefined && holdsDays(log, path) ? undefined : timeZone;
  const conditions = (flags.where ?? []).map((text) => parseWhere(text, zones));
  if (since !== undefined || until !== undefined) {
    const field = timeField(log, flags);
    const window = {
      ...(since !== undefined && { $gte: parseBound(since, zones(field)) }),
      ...(until !== undefined && { $lt: parseBound(until, zones(field)) }),
    };
    conditions.push({ [field]: window });
  }
  const where = conditions.length > 1 ? { $and: conditions } : conditions[0];
  return { where, timeUnit, timeZone, limit, shard, threads };
}

function firstValues(log: Records, path: string): Cursor[] {
  const records = [...log.cursors({ end: log.start + SAMPLED_RECORDS })];
  return records.flatMap((record) => record.path(path) ?? []);
}

function holdsDays(log: Records, path: string): boolean {
  const isDay = (value: Cursor): boolean =>
    value.tag === 100 ||
    value.tag === 1004 ||
    (value.type === 'text' &&
      value.length === 'YYYY-MM-DD'.length &&
      value.value<string>()[4] === '-');
  return firstValues(log, path).some(isDay);
}

/** Of the usual names, the one that most of the first records have. */
function timeField(log: Records, flags: SelectionFlags): string {
  if (flags.timeField !== undefined) return flags.timeField;
  const counts = TIME_FIELDS.map((name) => firstValues(log, name).length);
  const most = Math.max(...counts);
  if (most > 0 || !log.cursor(log.start)) return TIME_FIELDS[counts.indexOf(most)]!;
  throw new UsageError(
    `the first records have none of ${TIME_FIELDS.join(', ')}; name the time with --time-field`,
  );
}
