// The exact profile of a range of records, from those that its stripes keep.
import type { Parts } from '../sources/part';
import type { ProfileScope } from './profile';
import { Run } from './run';
import type { Settings } from './spec';

/**
 * The most records outside stripes that are scanned. A live log has fewer after its last stripe.
 */
const MOST_READ = 50_000;

/**
 * @internal The settings of a query that reports the profile of all of a range, unless that would take
 * a long scan. `settings` has no filter and no selection.
 */
export function storedProfileOf(
  records: Parts,
  settings: Settings,
  scope: ProfileScope,
): Settings | undefined {
  if (records.isRemote) return undefined;
  const output = { name: 'profile', scope, stored: true } as const;
  const whole = { ...settings, range: { ...settings.range, reverse: false }, output };
  const run = new Run(records, whole);
  try {
    let [all, read] = [0, 0];
    for (const plan of run.plans()) {
      all += plan.records;
      read += plan.recordsRead;
      if (read > MOST_READ) return undefined;
    }
    return read < all ? whole : undefined;
  } finally {
    run.close();
  }
}
