// Says what a query's scan has against it, lest a wrong answer pass for a right one.
import type { Doubt } from '../..';
import { say, UsageError, withFlagName } from '../messages';

export async function sayDoubts(doubts: Promise<Doubt[]>): Promise<void> {
  // The query has met any damage that matters to it.
  for (const doubt of await doubts.catch(() => [])) sayDoubt(doubt);
}

/** Where no record has a time, `--since` has not been applied at all. */
export function sayDoubt(doubt: Doubt): void {
  const { path, role, reason } = doubt;
  if (path === '$time' && role === 'condition' && reason === 'absent')
    throw new UsageError(withFlagName(doubt));
  say(withFlagName(doubt));
}
