import { core, register } from './addon';
import { coreCount } from './cores';
import { codeOf } from './errors';
import { closedError, type Lifetime } from './lifetime';
import { checkOptionNames } from './option-names';
import { checkTaskOptions, TASK_OPTIONS, type TaskOptions } from './task-options';

const POLL_MS = 100;

/** The source that a task reads. Closing the source stops the task. */
export interface Owner {
  readonly lifetime: Lifetime;
  readonly file: string | undefined;
}

let poolIsSized = false;

export function createJob(): Native.Job {
  if (!poolIsSized) core.sizePool(coreCount());
  poolIsSized = true;
  return core.createJob();
}

/** Runs the task behind `ready`, which has nothing left to do once its source is closed. */
export async function prepare(
  start: (job: Native.Job) => Promise<void>,
  options: TaskOptions | undefined,
  owner: Owner,
): Promise<void> {
  checkOptionNames('ready', options, TASK_OPTIONS);
  try {
    await runTask(start, options, owner);
  } catch (error) {
    if (codeOf(error) !== 'ERR_CLOSED' || !owner.lifetime.ended) throw error;
  }
}

/** Runs a native task on the pool. An abort rejects with the signal's reason. */
export async function runTask<T>(
  start: (job: Native.Job) => Promise<T>,
  { signal, onProgress }: TaskOptions = {},
  owner?: Owner,
  job = createJob(),
): Promise<T> {
  checkTaskOptions({ signal, onProgress });
  signal?.throwIfAborted();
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
  const unwatch = owner?.lifetime.watch(() => interrupt(closedError(owner.file)));
  const timer = onProgress && setInterval(report, POLL_MS, false);
  try {
    const result = await task;
    if (!interruption) report(true);
    if (!interruption) return result;
  } catch (error) {
    if (!interruption) throw error;
  } finally {
    clearInterval(timer);
    unwatch?.();
    signal?.removeEventListener('abort', abort);
  }
  throw interruption.reason;
}
