// The last chance of the writers and the unfinished files that are still open when their process or worker ends.
const pending = new Set<() => void>();
let listening = false;

/** Whether the event loop has had its last turn, so that no timer will fire. */
export function isExiting(): boolean {
  // A listener of our own would miss an exit that began before our first writer was made.
  return (process as { _exiting?: boolean })._exiting === true;
}

/** Runs `action` at exit, unless the function that this returns is called before. */
export function atExit(action: () => void): () => void {
  // First, since a listener that calls `process.exit` costs the later ones their turn.
  if (!listening) process.prependListener('exit', runPending);
  listening = true;
  pending.add(action);
  return () => pending.delete(action);
}

function runPending(): void {
  for (const action of pending) {
    try {
      action();
    } catch (error) {
      // A throw would cost the other listeners their turn.
      process.stderr.write(`cborseek: records were lost at exit: ${String(error)}\n`);
      process.exitCode ||= 1;
    }
  }
}
