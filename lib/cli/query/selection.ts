// The options that say which records `query` and `count` are about.
import { InvalidArgumentError, Option, type Command } from 'commander';
import {
  Dataset,
  openSequence,
  Printer,
  type QuerySpec,
  type Records,
  type TimeUnit,
  type Where,
} from '../..';
import { parseCount, parsePositive } from '../flags';
import { openLog, openLogOrPipe, openOptions, reportFlaws } from '../inputs';
import { say, UsageError } from '../messages';
import { untilCut } from '../printing';
import type { ReadingFlags } from '../reading';
import { doubtsAbout } from './doubts';
import { parseBound, parseWhere } from './where';

type Bound = ReturnType<typeof parseBound>;

export interface SelectionFlags extends ReadingFlags {
  where?: Where[];
  since?: Bound;
  until?: Bound;
  timeField?: string;
  timeUnit: TimeUnit;
  limit?: number;
  shard?: [number, number];
  threads?: number;
  explain?: boolean;
}

export const UNITS_PER_MS: Record<TimeUnit, number> = { s: 1e-3, ms: 1, us: 1e3, ns: 1e6 };

const TIME_FIELDS = ['ts', 'time', 'timestamp', '@timestamp'];
const SAMPLED_RECORDS = 100;

export function selectsRecords(command: Command): Command {
  return command
    .option(
      '-w, --where <condition>',
      "as level=error or 'http.status>=500', or JSON; may repeat",
      parseWhere,
    )
    .option(
      '--since <time>',
      'from this time on, as 2024-03-01T12:00:00Z, or from 15m ago',
      parseBound,
    )
    .option('--until <time>', 'before this time', parseBound)
    .option('--time-field <path>', `where the time is (default: ${TIME_FIELDS.join(', ')})`)
    .addOption(
      new Option('--time-unit <unit>', 'of times kept as numbers')
        .choices(Object.keys(UNITS_PER_MS))
        .default('ms'),
    )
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
  spec: Pick<QuerySpec, 'where' | 'timeUnit' | 'limit' | 'shard' | 'threads'>;
}

/** All the inputs as one log. */
export async function selectWhole(
  files: string[],
  flags: SelectionFlags,
): Promise<Selection & { log: Dataset }> {
  const log = await openLog(files, flags);
  return { log, first: 0, spec: specFor(log, flags) };
}

export function explainNoMatch({ log, spec }: Selection): void {
  for (const doubt of doubtsAbout(log, spec.where)) say(doubt);
}

/**
 * Calls `use` on the inputs as one log, or on each piece of a pipe as it comes. `use` gives the number
 * of its matches, and their total is returned.
 */
export async function selectInPieces(
  files: string[],
  flags: SelectionFlags,
  use: (selection: Selection) => Promise<number>,
): Promise<number> {
  const input = await (flags.shard ? openLog : openLogOrPipe)(files, flags);
  if (input instanceof Dataset) {
    const selection = { log: input, first: 0, spec: specFor(input, flags) };
    const matches = await use(selection);
    if (matches === 0) explainNoMatch(selection);
    if (matches !== flags.limit) reportFlaws(input);
    return matches;
  }

  // Printed as CBOR, each piece is of whole records that stand alone.
  const splitter = new Printer({ format: 'cbor' });
  let spec: Selection['spec'] | undefined;
  // A piece that raises no doubt settles those of the others.
  let doubts: string[] | undefined;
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
      if (matches === 0 && log.length > 0 && doubts?.length !== 0) {
        const found = doubtsAbout(log, spec.where);
        doubts = found.length === 0 ? [] : (doubts ?? found);
      }
      first += log.length;
      log.close();
    }
  };
  for await (const chunk of input) {
    await take(splitter.bytes(chunk));
    if (matches === flags.limit) return matches;
  }
  await untilCut(() => take(splitter.end()));
  if (matches === 0) for (const doubt of doubts ?? []) say(doubt);
  return matches;
}

function specFor(log: Records, flags: SelectionFlags): Selection['spec'] {
  const { since, until, timeUnit, limit, shard, threads } = flags;
  const conditions = [...(flags.where ?? [])];
  if (since !== undefined || until !== undefined) {
    const window = {
      ...(since !== undefined && { $gte: since }),
      ...(until !== undefined && { $lt: until }),
    };
    const field = timeField(log, flags);
    if (typeof (since ?? until) === 'object') checkTimeUnit(log, field, timeUnit);
    conditions.push({ [field]: window });
  }
  const where = conditions.length > 1 ? { $and: conditions } : conditions[0];
  return { where, timeUnit, limit, shard, threads };
}

function timeField(log: Records, flags: SelectionFlags): string {
  if (flags.timeField !== undefined) return flags.timeField;
  const records = [...log.cursors({ end: log.start + SAMPLED_RECORDS })];
  const field = TIME_FIELDS.find((name) => records.some((record) => record.get(name)));
  if (field !== undefined || records.length === 0) return field ?? TIME_FIELDS[0]!;
  throw new UsageError(
    `the first records have none of ${TIME_FIELDS.join(', ')}; name the time with --time-field`,
  );
}

/** A wrong unit matches nothing, which would pass for an answer. */
export function checkTimeUnit(log: Records, field: string, unit: TimeUnit): void {
  const time = log.cursor(log.start)?.path(field);
  if (time?.type !== 'integer' && time?.type !== 'float') return;
  // From 1973 to 5138: each unit's range ends where that of the next begins.
  const likely = Object.entries(UNITS_PER_MS).find(([, perMs]) => {
    const ms = Number(time.value()) / perMs;
    return ms >= 1e11 && ms < 1e14;
  })?.[0];
  if (likely !== undefined && likely !== unit)
    say(`${field} is read in ${unit}, but looks as if it needs --time-unit ${likely}`);
}
