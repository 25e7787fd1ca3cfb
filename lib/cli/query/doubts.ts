// Says what a query's scan has against it, lest a wrong answer pass for a right one.
import type { Doubt } from '../..';
import { say, withFlagNames } from '../messages';
import { hintsOn } from './where';

/** `conditions` are as given to `--where`. `hasMatched` is asked only if there is a hint to give. */
export async function sayDoubts(
  doubts: Promise<Doubt[]>,
  conditions: string[] | undefined,
  hasMatched: () => boolean | Promise<boolean>,
): Promise<void> {
  // The query has met any damage that matters to it.
  for (const { message } of await doubts.catch(() => [])) say(withFlagNames(message));
  const hints = conditions?.flatMap(hintsOn) ?? [];
  if (hints.length > 0 && !(await hasMatched())) for (const hint of hints) say(hint);
}
