import type * as CliProgress from 'cli-progress';
import type { Progress, TaskOptions } from '..';
import { harmless, sized } from './messages';
import { abortOnSignals } from './signals';
import { isTerminal } from './streams';

/** Work that ends sooner shows no bar. */
const QUIET_MS = 300;

/**
 * Runs a whole-file operation, with a progress bar. The first signal to stop aborts `signal` with an
 * `Interrupted`, so the operation can clean up. A second one kills.
 */
export async function withProgress<T>(
  label: string,
  run: (task: TaskOptions) => Promise<T>,
): Promise<T> {
  const controller = new AbortController();
  const stopListening = abortOnSignals(controller);
  try {
    return await withBar(label, (task) => run({ ...task, signal: controller.signal }));
  } finally {
    stopListening();
  }
}

/** Runs an operation, with a progress bar if standard error is a terminal. */
export async function withBar<T>(
  label: string,
  run: (task: Pick<TaskOptions, 'onProgress'>) => Promise<T>,
): Promise<T> {
  const started = Date.now();
  let bar: CliProgress.SingleBar | undefined;
  const onProgress = ({ bytes, total }: Progress): void => {
    if (Date.now() - started < QUIET_MS) return;
    const shown = { label: harmless(label), done: sized(bytes) };
    if (!bar) (bar = createBar(total > 0)).start(total, bytes, shown);
    bar.setTotal(total);
    bar.update(bytes, shown);
  };
  try {
    return await run(isTerminal('stderr') ? { onProgress } : {});
  } finally {
    bar?.stop();
  }
}

function createBar(knownTotal: boolean): CliProgress.SingleBar {
  const { SingleBar, Presets } = require('cli-progress') as typeof CliProgress;
  const format = knownTotal
    ? '{bar} {percentage}% | {done} | {eta_formatted} left | {label}'
    : '{done} | {label}';
  // With `linewrap` the bar is cut to the line, and no mode of the terminal has to be restored.
  return new SingleBar(
    { format, barsize: 24, clearOnComplete: true, linewrap: true, gracefulExit: false },
    Presets.shades_classic,
  );
}
