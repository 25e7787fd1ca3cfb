const QUIET_MS = 60_000;

/** An `onError` that lets a service go on. A full disk fails every line, so repeats are held back. */
export function createWarner(): (error: Error) => void {
  let last = { message: '', at: -Infinity };
  return (error) => {
    const at = performance.now();
    if (error.message === last.message && at - last.at < QUIET_MS) return;
    last = { message: error.message, at };
    process.emitWarning(error);
  };
}

/**
 * For a stream or an import, which an error would end: a failure that the writer outlasts is a
 * warning when it happens, and an error only once all the input is in the log.
 */
export class Setbacks {
  private first: Error | undefined;
  private readonly warn = createWarner();

  readonly note = (error: Error): void => {
    this.first ??= error;
    this.warn(error);
  };

  throwFirst(): void {
    if (this.first) throw this.first;
  }
}
