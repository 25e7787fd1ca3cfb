// Prints a query's warnings, such as a field that no record has, so that a wrong answer is noticed.
import type { Doubt } from '../..';
import { say, sayLost, UsageError, withFlagName } from '../messages';

export async function sayDoubts(doubts: Promise<Doubt[]>): Promise<void> {
  // Errors are ignored here, since the query itself has reported any damage that affects its answer.
  for (const doubt of await doubts.catch(() => [])) sayDoubt(doubt);
}

export function sayDoubt(doubt: Doubt): void {
  // Where no record has a time, `--since` has not been applied at all.
  if (isOfTimeWindow(doubt) && doubt.reason === 'absent') throw new UsageError(withFlagName(doubt));
  sayDoubtAbout('', doubt);
}

/** A time that could not be read may lie in the window, so its record counts as skipped data. */
export function sayDoubtAbout(subject: string, doubt: Doubt): void {
  const isLoss = isOfTimeWindow(doubt) && !['no time', 'absent'].includes(doubt.reason);
  (isLoss ? sayLost : say)(subject + withFlagName(doubt));
}

const isOfTimeWindow = ({ path, role }: Doubt): boolean => path === '$time' && role === 'condition';
