// The rows that the list holds: a window on all the matches, which moves as the reader scrolls.
import type { Choice, Place, Row, Rows } from '../lib/cli/view/protocol';
import { ask } from './ask';

const MOST_ROWS = 400;
const EARLIEST = '0001-01-01T00:00:00Z';

export type Towards = 'older' | 'newer';

export const keyOf = ({ log, index, time }: Place): string => `${index} ${time} ${log}`;
export const placeOf = ({ log, index, time }: Place): Place => ({ log, index, time });

export class RowWindow {
  /** The newest first. */
  rows: Row[] = [];
  /** Whether there may be matches past each end. */
  more: Record<Towards, boolean> = { older: false, newer: false };
  error: string | undefined;
  /** Whether the first rows have yet to come. */
  isLoading = true;
  private asking: AbortController | undefined;

  /** `show` is called after each change. */
  constructor(
    private readonly choice: Choice,
    private readonly show: (change: 'moved' | 'top' | 'bottom') => void,
  ) {}

  get isBusy(): boolean {
    return this.asking !== undefined;
  }

  cancel(): void {
    this.asking?.abort();
  }

  /** Starts at a time, at the `oldest` record, or with neither at the newest. */
  start(at: string): Promise<void> {
    return this.run(async (signal) => {
      const page = (towards: Towards, from?: string): Promise<Rows> =>
        ask('rows', { ...this.choice, towards, at: from }, signal);
      const older = at === 'oldest' ? undefined : await page('older', at || undefined);
      if (older && (at === '' || older.rows.some(({ time }) => time))) {
        [this.rows, this.error] = [older.rows, older.error];
        this.more = { older: older.hasMore, newer: at !== '' };
        return 'top';
      }
      // A moment before every match leads to the oldest too. Records with no time come after that.
      const timed = await page('newer', EARLIEST);
      const found = timed.rows.length > 0 ? timed : await page('newer');
      [this.rows, this.error] = [found.rows.reverse(), found.error];
      this.more = { older: found === timed, newer: found.hasMore };
      return 'bottom';
    });
  }

  /** Adds a page at one end, and drops rows from the other. */
  async extend(towards: Towards): Promise<void> {
    const edge = this.rows.at(towards === 'older' ? -1 : 0);
    if (this.isBusy || !this.more[towards] || !edge) return;
    await this.run(async (signal) => {
      // So that a failure is not asked for again and again.
      this.more[towards] = false;
      const page = await ask('rows', { ...this.choice, towards, after: placeOf(edge) }, signal);
      const known = new Set(this.rows.map(keyOf));
      const added = page.rows.filter((row) => !known.has(keyOf(row)));
      const all =
        towards === 'older' ? [...this.rows, ...added] : [...added.reverse(), ...this.rows];
      this.rows = towards === 'older' ? all.slice(-MOST_ROWS) : all.slice(0, MOST_ROWS);
      this.more[towards] = page.hasMore && added.length > 0;
      this.more[towards === 'older' ? 'newer' : 'older'] ||= all.length > MOST_ROWS;
      this.error = page.error;
      return 'moved';
    });
  }

  private async run(
    load: (signal: AbortSignal) => Promise<'moved' | 'top' | 'bottom'>,
  ): Promise<void> {
    this.cancel();
    const { signal } = (this.asking = new AbortController());
    const change = await load(signal).catch((error: Error) => {
      if (!signal.aborted) this.error = error.message;
      return 'moved' as const;
    });
    if (signal.aborted) return;
    [this.asking, this.isLoading] = [undefined, false];
    this.show(change);
  }
}
