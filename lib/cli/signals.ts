import type { FeedOptions } from '..';
import { Interrupted, say, STOP_SIGNALS, type StopSignal } from './messages';

/** How long a service that got the same signal has to shut down, as under Kubernetes. */
const SHUTDOWN_SECONDS = 30;

/**
 * Each signal to stop aborts the next controller with an `Interrupted`, and one more kills. It
 * returns the function that stops listening.
 */
export function abortOnSignals(...controllers: AbortController[]): () => void {
  const stopListening = (): void => STOP_SIGNALS.forEach((name) => process.off(name, interrupt));
  const interrupt = (name: StopSignal): void => {
    controllers.shift()?.abort(new Interrupted(name));
    if (controllers.length === 0) stopListening();
  };
  for (const name of STOP_SIGNALS) process.on(name, interrupt);
  return stopListening;
}

/**
 * Runs an import from a pipe, which keeps reading after a signal until the producer closes the
 * pipe.
 */
export async function untilProducerEnds<T>(
  run: (stops: Pick<FeedOptions, 'stop' | 'stopWaiting'>) => Promise<T>,
): Promise<T> {
  const [first, second] = [new AbortController(), new AbortController()];
  first.signal.addEventListener('abort', () => {
    const { signal } = first.signal.reason as Interrupted;
    say(
      `got ${signal}; reading until the input ends, a second signal arrives, or ${SHUTDOWN_SECONDS} s have passed`,
    );
    setTimeout(() => second.abort(), SHUTDOWN_SECONDS * 1000).unref();
  });
  const stopListening = abortOnSignals(first, second);
  try {
    return await run({ stop: first.signal, stopWaiting: second.signal });
  } finally {
    stopListening();
  }
}
