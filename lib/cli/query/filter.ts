// The options that make a filter.
import { Option, type Command } from 'commander';
import {
  openSequence,
  parseTime,
  type Comparable,
  type Cursor,
  type QuerySpec,
  type Records,
  type TimeUnit,
  type Where,
} from '../..';
import { queried, type Log } from '../inputs';
import { UsageError } from '../messages';
import { checkBound, checkWhere, parseBound, parseWhere, timeOfNumber, type Zones } from './where';

export interface FilterFlags {
  where?: string[];
  since?: string;
  until?: string;
  timeField?: string;
  timeUnit?: TimeUnit;
  timeZone?: string;
  /** What the verb itself adds. */
  condition?: Where;
}

const TIME_FIELDS = ['ts', 'time', 'timestamp', '@timestamp'];
const SAMPLED_RECORDS = 100;

export type Filter = Pick<QuerySpec, 'where' | 'timeUnit' | 'timeZone'>;

export function filtersRecords(command: Command): Command {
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
    .option('--time-zone <zone>', 'of times with none, as +01:00 or Europe/Paris');
}

export async function filterFor(input: Log | Records, flags: FilterFlags): Promise<Filter> {
  const { since, until, timeUnit, timeZone } = flags;
  const needsSample = (timeZone ?? since ?? until) !== undefined;
  const log = await firstRecords(input, needsSample ? SAMPLED_RECORDS : 0);
  // A day alone is in UTC, so the days that it is compared with must be too.
  const zones: Zones = (path) =>
    timeZone !== undefined && path !== undefined && holdsDays(log, path) ? undefined : timeZone;
  const conditions = (flags.where ?? []).map((text) => parseWhere(text, zones));
  if (flags.condition) conditions.push(flags.condition);
  if (since !== undefined || until !== undefined) {
    const field = timeField(log, flags);
    const boundOf = (text: string): Comparable => {
      const bound = parseBound(text, zones(field));
      if (typeof bound === 'object' || holdsCounters(log, field)) return bound;
      return timeOfNumber(text, { timeUnit, timeZone: zones(field) });
    };
    const window = {
      ...(since !== undefined && { $gte: boundOf(since) }),
      ...(until !== undefined && { $lt: boundOf(until) }),
    };
    conditions.push({ [field]: window });
  }
  const where = conditions.length > 1 ? { $and: conditions } : conditions[0];
  return { where, timeUnit, timeZone };
}

async function firstRecords(log: Log | Records, limit: number): Promise<Records> {
  const pieces: Uint8Array[] = [];
  for await (const { bytes } of queried(log).query({ limit }).encoded()) pieces.push(bytes);
  return openSequence(Buffer.concat(pieces), { index: 'ignore', invalidUtf8: 'replace' });
}

function firstValues(log: Records, path: string): Cursor[] {
  const records = [...log.cursors()];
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

/** Whether the field holds numbers that are no likely times, such as the seconds since a start. */
function holdsCounters(log: Records, path: string): boolean {
  const values = firstValues(log, path);
  const isCounter = (value: Cursor): boolean =>
    (value.type === 'integer' || value.type === 'float') && !parseTime(`@${value.value<number>()}`);
  return values.length > 0 && values.every(isCounter);
}

/** Of the usual names, the one that most of the first records have. */
function timeField(log: Records, flags: FilterFlags): string {
  if (flags.timeField !== undefined) return flags.timeField;
  const counts = TIME_FIELDS.map((name) => firstValues(log, name).length);
  const most = Math.max(...counts);
  if (most > 0 || !log.cursor(log.start)) return TIME_FIELDS[counts.indexOf(most)]!;
  throw new UsageError(
    `the first records have none of ${TIME_FIELDS.join(', ')}; name the time with --time-field`,
  );
}
