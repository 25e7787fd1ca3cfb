// The loops that take a query through its rounds.
import { decode, decodeWith } from '../codec/decode';
import type { Parts } from '../sources/part';
import type { Resumption } from './resumption';
import { RowBuffers } from './row-buffers';
import { needsCount, Pacer, Run, bytesOfRow } from './run';
import { SortedRun } from './sorted-run';
import type { Settings } from './spec';

/** @internal Turns the rows of one round into what a loop yields. */
export type Expand<T> = (rows: Native.Rows, run: Run) => Iterable<T>;

/** @internal */
export interface LoopOptions {
  /** Whether what is yielded may hold on to the rows' arrays. */
  keepsBytes?: boolean;
  resumption?: Resumption;
}

function start(records: Parts, settings: Settings, resumption?: Resumption): Run {
  return new (settings.order.length > 0 ? SortedRun : Run)(
    records,
    settings,
    undefined,
    resumption,
  );
}

/** @internal */
export function* iterate<U>(
  records: Parts,
  settings: Settings,
  expand: Expand<U>,
): Generator<U, void> {
  const run = start(records, settings);
  try {
    while (run.advance()) {
      const rows = run.round();
      if (rows) yield* expand(rows, run);
    }
  } finally {
    run.close();
  }
}

/** @internal It reads one round ahead. */
export async function* iterateAsync<U>(
  records: Parts,
  settings: Settings,
  expand: Expand<U>,
  { keepsBytes, resumption }: LoopOptions = {},
): AsyncGenerator<U, void> {
  if (needsCount(settings)) await records.ready({ signal: settings.signal });
  const run = start(records, settings, resumption);
  const pacer = new Pacer();
  const buffers = keepsBytes ? undefined : new RowBuffers();
  /** Gives `null` after the last round. */
  const round = async (): Promise<Native.Rows | undefined | null> => {
    if (!run.advance()) return null;
    const rows = await run.roundAsync();
    if (rows) buffers?.adopt(rows);
    return rows;
  };
  let ahead = round();
  try {
    for (let rows; (rows = await ahead) !== null;) {
      ahead = round();
      // Its error is met in its turn, and not while the consumer has the floor.
      ahead.catch(() => {});
      for (const value of rows ? expand(rows, run) : []) {
        yield value;
        if (pacer.due) await pacer.rest();
      }
      if (pacer.due) await pacer.rest();
    }
  } finally {
    run.close();
    // When the loop is left, no thread is still reading.
    await ahead.catch(() => {});
  }
}

/** @internal By the options that the records were opened with. */
export function decodeRow(rows: Native.Rows, index: number, { handle }: Run): unknown {
  const row = bytesOfRow(rows, index);
  return handle ? decodeWith(row, handle) : decode(row);
}
