// Pages of records in exact order of time, which need no state between them.
import { decode } from '../codec/decode';
import { Tagged } from '../codec/values';
import { Tag } from '../codec/wire';
import { flag, integerIn } from '../core/arguments';
import type { EncodedRows } from './rows';
import { readingOptionsOf } from './rules';
import type { FilterOptions, QuerySpec } from './spec';
import { parseTime, type Time } from './times';
import type { AnyWhere } from './where-types';

/** Options for {@link pageByTime}. */
export interface TimePageOptions extends FilterOptions, Pick<QuerySpec, 'signal'> {
  /** The maximum number of records in the page. */
  limit: number;
  /**
   * Returns the newest records first.
   *
   * @defaultValue `false`
   */
  reverse?: boolean | undefined;
  /**
   * Where the page starts: after the position of the previous page's last record, or at a time.
   *
   * @defaultValue The oldest record, or the newest with `reverse`.
   */
  from?: number | Time | undefined;
}

/** A log, a dataset or a remote log. */
interface Pageable {
  query(spec: QuerySpec): { encoded(): AsyncIterable<EncodedRows> };
}

type Stretch = Pick<QuerySpec, 'start' | 'end' | 'orderBy'> & { $time: unknown };

/** Returns a record's time with every digit, some of which a `Date` would lose. */
async function timeAt(
  log: Pageable,
  position: number,
  options: TimePageOptions,
): Promise<Time | undefined> {
  const { signal } = options;
  const spec = { ...readingOptionsOf(options), signal, start: position, end: position + 1 };
  for await (const { bytes } of log.query({ ...spec, select: { t: '$time' } }).encoded()) {
    // The row is `{}`, or the head of a map, its key, the tag of a time and that tag's content.
    if (bytes.length === 1) return undefined;
    const content = decode<string | number>(bytes.subarray(4));
    return typeof content === 'string'
      ? new Tagged(Tag.DateText, content)
      : parseTime(`@${content.toFixed(content < 2 ** 32 ? 6 : 3)}`, { timeUnit: 's' });
  }
  return undefined;
}

async function stretchesOf(log: Pageable, options: TimePageOptions): Promise<Stretch[]> {
  const { from } = options;
  const reverse = flag('reverse', options.reverse);
  const orderBy = { $time: reverse ? 'desc' : 'asc' } as const;
  const untimed = { $time: { $exists: false } };
  const timed = { $time: { $exists: true }, orderBy };
  if (from === undefined) return reverse ? [timed, untimed] : [untimed, timed];

  const last = reverse ? [untimed] : [];
  if (typeof from !== 'number')
    return [{ $time: { [reverse ? '$lte' : '$gte']: from }, orderBy }, ...last];
  const rest = reverse ? { end: from } : { start: from + 1 };
  const time = await timeAt(log, integerIn('from', from, 0), options);
  if (time === undefined) return [{ ...untimed, ...rest }, ...(reverse ? [] : [timed])];
  const further = { $time: { [reverse ? '$lt' : '$gt']: time }, orderBy };
  return [{ $time: { $eq: time }, ...rest }, further, ...last];
}

/**
 * Yields one page of matching records as CBOR, sorted by `$time` and then by position, however far
 * out of order the logs are. Records with no time count as the oldest.
 *
 * If the log has stripes, little more than the page is read, so a list can scroll either way from
 * any moment. Otherwise the log is scanned.
 */
export async function* pageByTime(
  log: Pageable,
  options: TimePageOptions,
): AsyncGenerator<EncodedRows, void> {
  const { where = {}, since, until, reverse, signal } = options;
  let limit = integerIn('limit', options.limit, 1);
  for (const { $time, ...range } of await stretchesOf(log, options)) {
    const both = { $and: [where, { $time }] } as AnyWhere;
    const spec = { ...readingOptionsOf(options), where: both, since, until, reverse, signal };
    for await (const rows of log.query({ ...spec, ...range, limit }).encoded()) {
      limit -= rows.positions.length;
      yield rows;
    }
    if (limit === 0) return;
  }
}
