// The loops that take a query through its rounds.
import { steadyNow } from '../core/now';
import type { Parts } from '../sources/part';
import type { Report } from './request';
import type { Resumption } from './resumption';
import { RowTaker, type EncodedRows } from './rows';
import { needsCount, Run } from './run';
import type { Settings } from './spec';

/** @internal Turns the rows of one round into what a loop yields. */
export type Expand<T> = (rows: EncodedRows, run: Run) => Iterable<T>;

/** @internal */
export interface LoopOptions {
  /** Whether what is yielded may hold on to the rows' arrays. */
  keepsBytes?: boolean;
  resumption?: Resumption;
}

const TURN_MS = 2;

/** Gives the event loop a turn now and then, which awaiting alone does not. */
class Pacer {
  private since = steadyNow();

  get due(): boolean {
    return steadyNow() - this.since > TURN_MS;
  }

  async rest(): Promise<void> {
    await new Promise(setImmediate);
    this.since = steadyNow();
  }
}

/** @internal */
export function* iterate<U>(
  records: Parts,
  settings: Settings,
  expand: Expand<U>,
  { keepsBytes = false }: LoopOptions = {},
): Generator<U, void> {
  const run = new Run(records, settings);
  const taker = new RowTaker(keepsBytes);
  try {
    while (run.advance()) {
      run.round();
      const rows = taker.take(run.native);
      if (rows) yield* expand(rows, run);
    }
  } finally {
    run.close();
  }
}

/** @internal Iterates off the event loop, and reads one round ahead. */
export async function* iterateAsync<U>(
  records: Parts,
  settings: Settings,
  expand: Expand<U>,
  { keepsBytes = false, resumption }: LoopOptions = {},
): AsyncGenerator<U, void> {
  if (needsCount(settings)) await records.ready({ signal: settings.signal });
  const run = new Run(records, settings, resumption);
  const taker = new RowTaker(keepsBytes);
  const pacer = new Pacer();
  /** Runs the next round, and resolves to whether there was one. */
  const round = async (): Promise<boolean> => run.advance() && (await run.roundAsync(), true);
  let ahead = round();
  try {
    while (await ahead) {
      const rows = taker.take(run.native);
      ahead = round();
      // A failure is thrown when this round is awaited, not while the consumer is running.
      ahead.catch(() => {});
      for (const value of rows ? expand(rows, run) : []) {
        yield value;
        if (pacer.due) await pacer.rest();
      }
      if (pacer.due) await pacer.rest();
    }
  } finally {
    run.cancel();
    // When the loop is left, no thread is still reading.
    await ahead.catch(() => {});
    run.close();
  }
}

/** @internal As {@link reportOn}, on this thread. */
export function reportOnSync(records: Parts, settings: Settings): Report {
  let report!: Report;
  const onReport = (found: Report): void => void (report = found);
  iterate(records, { ...settings, onReport }, () => []).next();
  return report;
}

/** @internal Runs a query whose output is a report. */
export async function reportOn(records: Parts, settings: Settings): Promise<Report> {
  let report!: Report;
  const onReport = (found: Report): void => void (report = found);
  await iterateAsync(records, { ...settings, onReport }, () => []).next();
  return report;
}
