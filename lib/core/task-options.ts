import { invalidArgument } from './arguments';
import type { OptionNames } from './option-names';

/** How far a whole-file operation has come. */
export interface Progress {
  bytes: number;
  /** 0 if it is not known. */
  total: number;
}

/** What every whole-file operation takes. */
export interface TaskOptions {
  signal?: AbortSignal | undefined;
  /** Called about ten times a second, and at the end. */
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
