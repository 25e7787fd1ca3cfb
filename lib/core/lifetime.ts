import { CborseekError } from './errors';

/** @internal The time for which something is open. Its end stops the tasks that are reading it. */
export class Lifetime {
  ended = false;
  private watchers: Set<() => void> | undefined;

  /** `file` is for the error. */
  require(file?: string): void {
    if (this.ended) throw closedError(file);
  }

  /** Calls `stop` at the end, unless the function that this returns is called before. */
  watch(stop: () => void): () => void {
    const watchers = (this.watchers ??= new Set());
    watchers.add(stop);
    return () => watchers.delete(stop);
  }

  end(): void {
    this.ended = true;
    for (const stop of this.watchers ?? []) stop();
  }
}

/** @internal */
export function closedError(file?: string): CborseekError {
  return new CborseekError('ERR_CLOSED', 'it has been closed', { file });
}
