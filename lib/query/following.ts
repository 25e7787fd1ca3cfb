import { CborseekError } from '../core/errors';
import type { FollowOptions, Parts } from '../sources/part';
import { iterateAsync, type Expand, type LoopOptions } from './rounds';
import { refuseReordering, type Settings } from './spec';

/**
 * Options for {@link Query.follow}. There is no `start`, because following starts where the query
 * does.
 */
export type FollowQueryOptions = Omit<FollowOptions, 'start'>;

/** @internal Yielded whenever every record written so far has been read. */
export const CAUGHT_UP = Symbol('caught up');

/** @internal */
export function requireFollowable(settings: Settings): void {
  refuseReordering(settings, 'be followed');
  if (Number.isFinite(settings.range.end))
    throw new CborseekError('ERR_INVALID_ARGUMENT', 'a query with `end` cannot be followed');
}

/** @internal Runs a query on each batch of new records, up to its limit. */
export function followRounds<U>(
  records: Parts,
  settings: Settings,
  expand: Expand<U>,
  { signal = settings.signal, pollMs, keepsBytes }: FollowQueryOptions & LoopOptions,
): AsyncGenerator<U | typeof CAUGHT_UP, void> {
  requireFollowable(settings);
  const { start } = records.bounds(settings.range);
  const ranges = records.followRanges({ start, signal, pollMs });
  let { limit, after } = settings;
  const counting: Expand<U> = (rows, run) => {
    limit -= rows.ends.length;
    return expand(rows, run);
  };
  return (async function* (): AsyncGenerator<U | typeof CAUGHT_UP, void> {
    if (limit === 0) return;
    if (start >= records.end) yield CAUGHT_UP;
    for await (const range of ranges) {
      const next = { ...settings, range: { ...range, reverse: false }, limit, after, signal };
      yield* iterateAsync(records, next, counting, { keepsBytes });
      if (limit === 0) return;
      after = undefined;
      yield CAUGHT_UP;
    }
  })();
}
