import { invalidArgument } from './arguments';
import type { OptionNames } from './option-names';

/** The progress of an operation on a whole file. */
export interface Progress {
  /** The number of bytes processed so far. */
  bytes: number;
  /** The number of bytes to process in all, or 0 if that is not known. */
  total: number;
}

/** The options that every operation on a whole file accepts. */
export interface TaskOptions {
  /** Cancels the operation, which then rejects with the signal's reason. */
  signal?: AbortSignal | undefined;
  /** Receives the progress about ten times a second, and once more at the end. */
  onProgress?: ((progress: Progress) => void) | undefined;
}

/** @internal */
export const TASK_OPTIONS: OptionNames<TaskOptions> = { signal: true, onProgress: true };

/** @internal A signal is known by its method, since it may come from another realm. */
export function checkTaskOptions({ signal, onProgress }: TaskOptions): void {
  if (signal && typeof signal.throwIfAborted !== 'function')
    throw invalidArgument('signal', "an AbortSignal, such as a controller's `signal`", signal);
  if (onProgress && typeof onProgress !== 'function')
    throw invalidArgument('onProgress', 'a function', onProgress);
}
