// Refuses filters that are probably mistakes. In a query such a filter only gives a wrong answer,
// but in `erase` and `update` it would destroy records.
import type { Limits } from '../../codec/options';
import { refuse } from '../../core/arguments';
import { CborseekError } from '../../core/errors';
import { filesOfLogs } from '../../logs/inputs';
import { diagnose } from '../../query/diagnose';
import type { Doubt } from '../../query/doubts';
import type { Settings } from '../../query/spec';
import type { Filter } from '../../query/where';
import { openDataset } from '../../read/dataset/dataset';

/** @internal */
export function refuseMatchingAll({ matchesAll, seeksEmptyText }: Filter): void {
  if (!matchesAll && !seeksEmptyText) return;
  const slip = matchesAll ? 'is true of any record' : 'looks for empty text';
  refuse(`the filter ${slip}`, {
    option: 'all',
    value: true,
    remedy: 'to change every record, say `all: true`',
  });
}

/** @internal What `diagnose` says against the filter, of the files that can be read. */
export async function doubtsAboutFilter(
  log: string,
  settings: Settings,
  { maxDepth }: Limits,
): Promise<Doubt[]> {
  if (settings.filter.uses.size === 0) return [];
  // File by file, since a gap between segments is no obstacle here.
  for (let files = filesOfLogs([log]); ;) {
    const records = openDataset(files, { maxDepth });
    try {
      return await diagnose(records, settings, true);
    } catch (error) {
      // The change itself reports a damaged file, after it has done what it can.
      const others = files.filter((file) => file !== (error as CborseekError).file);
      if (others.length === 0 || others.length === files.length) throw error;
      files = others;
    } finally {
      records.close();
    }
  }
}

/** @internal */
export function refuseDoubted(log: string, doubts: readonly Doubt[]): void {
  if (doubts.length === 0) return;
  const reason = `nothing was changed, since ${doubts.map(({ message }) => message).join('. Also, ')}`;
  const details = {
    file: log,
    option: 'ignoreDoubts',
    remedy: 'if the filter is right, give `ignoreDoubts`',
  };
  throw new CborseekError('ERR_INVALID_ARGUMENT', reason, details, { cause: doubts });
}
