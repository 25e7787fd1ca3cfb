// Prints a query's warnings, such as a field that no record has, so that a wrong answer is noticed.
import type { Doubt } from '../..';
import { say, UsageError, withFlagName } from '../messages';

export async function sayDoubts(doubts: Promise<Doubt[]>): Promise<void> {
  // Errors are ignored here, since the query itself has reported any damage that affects its answer.
  for (const doubt of await doubts.catch(() => [])) sayDoubt(doubt);
}

/** Where no record has a time, `--since` has not been applied at all. */
export function sayDoubt(doubt: Doubt): void {
  const { path, role, reason } = doubt;
  if (path === '$time' && role === 'condition' && reason === 'absent')
    throw new UsageError(withFlagName(doubt));
  say(withFlagName(doubt));
}
