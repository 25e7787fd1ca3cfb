const QUIET_MS = 60_000;

type Report = (error: Error) => void;

/**
 * A logger's `onError`, by default a process warning. A full disk fails every line, even the one
 * that reports it, so the same failure is passed on once a minute.
 */
export function withoutRepeats(report: Report = (error) => process.emitWarning(error)): Report {
  let last = { message: '', at: -Infinity };
  return (error) => {
    const at = performance.now();
    if (error.message === last.message && at - last.at < QUIET_MS) return;
    last = { message: error.message, at };
    report(error);
  };
}

/**
 * For a stream or an import, which an error would end: a failure that the writer outlasts is a
 * warning when it happens, and an error only once all the input is in the log.
 */
export class Setbacks {
  private first: Error | undefined;
  private readonly warn = withoutRepeats();

  readonly note = (error: Error): void => {
    this.first ??= error;
    this.warn(error);
  };

  throwFirst(): void {
    if (this.first) throw this.first;
  }
}
