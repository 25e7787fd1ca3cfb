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
