// Says what `diagnose` has against a query, lest a wrong answer pass for a right one.
import type { AggregateSpec, QuerySpec, Records } from '../..';
import { say, withFlagNames } from '../messages';
import { hintsOn } from './where';

/** How far to look after a `--limit` was reached, so that a file with no index is not scanned whole. */
const FIRST_RECORDS = 50_000;

export interface Outcome {
  /** As given to `--where`. */
  conditions?: string[];
  /** Whether anything matched. */
  matched: boolean;
  /** Whether it stopped early, or `log` holds only the start of a pipe. */
  partial?: boolean;
}

export async function sayDoubts(
  log: Records,
  spec: QuerySpec,
  { conditions = [], matched, partial }: Outcome,
  aggregate?: AggregateSpec,
): Promise<void> {
  // Its sample could be far more than the query has fetched.
  if (matched && 'transfer' in log) return;
  const range = partial
    ? { start: log.start, end: log.start + FIRST_RECORDS, shard: undefined }
    : {};
  // The query has met any damage that matters to it.
  const doubts = await log
    .query({ ...spec, ...range })
    .diagnose(aggregate)
    .catch(() => []);
  for (const { reason, complete, message, path } of doubts) {
    // A rare field may be missing from a sample.
    const unsure = reason === 'absent' && (partial || !complete);
    if (!(unsure && matched && occurs(log, spec, path))) say(withFlagNames(message));
  }
  if (!matched) for (const hint of conditions.flatMap(hintsOn)) say(hint);
}

/** In the first match. */
function occurs(log: Records, spec: QuerySpec, path: string): boolean {
  const [row] = log.query({ ...spec, select: { path }, limit: 1 });
  return row === undefined || Object.hasOwn(row, 'path');
}
