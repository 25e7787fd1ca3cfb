import type * as CliProgress from 'cli-progress';
import type { Progress, TaskOptions } from '..';
import { harmless, Interrupted, sized } from './messages';

/** Work that ends sooner shows no bar. */
const QUIET_MS = 300;
const SIGNALS = ['SIGINT', 'SIGTERM'] as const;

/**
 * Runs a whole-file operation, with a progress bar if standard error is a terminal. The first SIGINT
 * or SIGTERM aborts `signal` with an `Interrupted`, so the operation can clean up. A second one kills.
 */
export async function withProgress<T>(
  label: string,
  run: (task: TaskOptions & { signal: AbortSignal }) => Promise<T>,
): Promise<T> {
  const controller = new AbortController();
  const stopListening = (): void => SIGNALS.forEach((name) => process.off(name, interrupt));
  const interrupt = (name: (typeof SIGNALS)[number]): void => {
    stopListening();
    controller.abort(new Interrupted(name));
  };
  for (const name of SIGNALS) process.on(name, interrupt);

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
    return await run({ signal: controller.signal, ...(process.stderr.isTTY && { onProgress }) });
  } finally {
    bar?.stop();
    stopListening();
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
