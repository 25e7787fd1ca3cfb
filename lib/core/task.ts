import { core, register } from './addon';
import { checkTaskOptions, type TaskOptions } from './task-options';

const POLL_MS = 100;

/** Runs a native task off the event loop. An abort rejects with the signal's reason. */
export async function runTask<T>(
  start: (job: Native.Job) => Promise<T>,
  { signal, onProgress }: TaskOptions = {},
): Promise<T> {
  checkTaskOptions({ signal, onProgress });
  signal?.throwIfAborted();
  const job = core.createJob();
  const task = start(job);

  let interruption: { reason: unknown } | undefined;
  const interrupt = (reason: unknown): void => {
    interruption ??= { reason };
    core.cancelJob(job);
  };
  const abort = (): void => interrupt(signal?.reason);
  const report = (finished: boolean): void => {
    core.pollJob(job);
    const total = register(Native.Register.B);
    try {
      onProgress?.({ bytes: finished ? total : register(Native.Register.A), total });
    } catch (error) {
      interrupt(error);
    }
  };

  signal?.addEventListener('abort', abort);
  const timer = onProgress && setInterval(report, POLL_MS, false);
  try {
    const result = await task;
    report(true);
    return result;
  } catch (error) {
    throw interruption ? interruption.reason : error;
  } finally {
    clearInterval(timer);
    signal?.removeEventListener('abort', abort);
  }
}
