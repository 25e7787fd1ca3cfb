// Carries an input's chunks to a converter, until it ends, is aborted or is stopped.
import { setImmediate } from 'node:timers/promises';
import { codeOf } from '../../core/errors';
import type { TaskOptions } from '../../core/task-options';
import type { Input, Reading } from './input';

/** @internal How many problems an import lists. */
export const MOST_PROBLEMS = 10;
/** A file that is longer repays a second thread. A stream gets none, so that no record waits for the next. */
const LARGE_BYTES = 2 ** 19;
const PROGRESS_MS = 100;
/** Time to take in what was already on its way. */
const GRACE_MS = 500;
/** The lines of one stack trace are written closer together than this. */
const QUIET_MS = 500;

/** @internal Takes whole encoded items, which it may keep. */
export type ItemSink = (items: Uint8Array, count: number) => void;

/** @internal Turns the chunks of some format into CBOR items, and hands them to its sink. */
export interface Converter {
  /** What it has left out or changed so far. */
  tally(): Native.Tally;
  /** The records before a bad one reach the sink before the error is thrown. */
  push(chunk: Uint8Array): void;
  /** As `push`, but converts on another thread while the sink takes the records of the chunk before. */
  pushAside?(chunk: Uint8Array): Promise<void>;
  /** Delivers what `pushAside` has left, and must come before any other call. */
  settle?(): Promise<void>;
  /** The input has gone quiet, so a record should not wait for lines that may belong to it. */
  pause?(): void;
  end(): void;
  /** Ends input that was cut off on purpose. A partial record is skipped or kept as text. */
  cut(): void;
}

/** @internal What a converter may need to know of its input. */
export interface InputFacts extends Pick<Input, 'name' | 'isPipe' | 'modified'> {
  /** Whether the next input is in the same folder, and so may be the same log after a rotation. */
  isContinued?: boolean;
}

/** @internal */
export type CreateConverter = (sink: ItemSink, input: InputFacts) => Converter;

/** Options that stop an import or report its progress. */
export interface FeedOptions extends TaskOptions {
  /**
   * Ends the import early and, unlike `signal`, keeps its records. The input is read for at most
   * half a second more. A partial last record is skipped, or kept if `keepText` is set.
   */
  stop?: AbortSignal | undefined;
  /**
   * Delays the last half second of `stop` until this signal aborts, so that a producer has time to
   * shut down.
   */
  stopWaiting?: AbortSignal | undefined;
}

/** @internal */
export interface Feeding extends FeedOptions {
  skipInvalid?: boolean;
  /** Whether someone waits for each record of a stream. */
  isLive?: boolean;
  /** Awaited after each chunk, so that a slow consumer slows the reading. */
  pace?: (() => Promise<void>) | undefined;
}

/** @internal With `skipInvalid`, it returns the damage at which compressed input ended early. */
export async function feed(
  input: Input,
  converter: Converter,
  options: Feeding,
): Promise<Error | undefined> {
  const { signal, stop, stopWaiting, onProgress } = options;
  signal?.throwIfAborted();
  const reading = input.open(options.skipInvalid === true);
  const report = (): void => onProgress?.({ bytes: reading.position(), total: input.size ?? 0 });
  let reportedAt = Date.now();
  let damage: Error | undefined;
  let pushed = 0;
  try {
    for await (const chunk of untilInterrupted(reading, options)) {
      if (chunk === 'quiet') converter.pause?.();
      else if (pushed > LARGE_BYTES && input.size !== undefined && converter.pushAside)
        await converter.pushAside(chunk);
      else converter.push(chunk);
      pushed += chunk.length;
      await options.pace?.();
      if (Date.now() - reportedAt < PROGRESS_MS) continue;
      reportedAt = Date.now();
      report();
    }
  } catch (error) {
    if (!options.skipInvalid || codeOf(error) !== 'ERR_BAD_COMPRESSION') throw error;
    damage = error as Error;
  } finally {
    reading.close();
    await converter.settle?.();
  }

  // A signal that killed the producer too may be seen just after the end of its pipe.
  await setImmediate();
  signal?.throwIfAborted();
  if (damage || stop?.aborted || stopWaiting?.aborted) converter.cut();
  else converter.end();
  report();
  return damage;
}

async function* untilInterrupted(
  { chunks }: Reading,
  { signal, stop, stopWaiting = stop, isLive }: Feeding,
): AsyncGenerator<Uint8Array | 'quiet', void> {
  const wait = { over: false, cancel: (): void => undefined };
  const interrupt = (): void => {
    wait.over = true;
    wait.cancel();
  };
  let grace: NodeJS.Timeout | undefined;
  const beginGrace = (): void => void (grace = setTimeout(interrupt, GRACE_MS));

  signal?.addEventListener('abort', interrupt);
  stopWaiting?.addEventListener('abort', beginGrace);
  if (stopWaiting?.aborted) beginGrace();
  try {
    let coming: ReturnType<typeof chunks.next> | undefined;
    for (let isQuiet = false; !wait.over;) {
      let quiet: NodeJS.Timeout | undefined;
      // `Promise.race` with one long-lived promise would keep every chunk alive.
      const next = await new Promise<IteratorResult<Uint8Array | 'quiet', void>>(
        (resolve, reject) => {
          wait.cancel = () => resolve({ done: true, value: undefined });
          if (isLive && !isQuiet) quiet = setTimeout(() => resolve({ value: 'quiet' }), QUIET_MS);
          (coming ??= chunks.next()).then(resolve, reject);
        },
      ).finally(() => clearTimeout(quiet));
      if (next.done) return;
      yield next.value;
      isQuiet = next.value === 'quiet';
      if (!isQuiet) coming = undefined;
    }
  } finally {
    clearTimeout(grace);
    signal?.removeEventListener('abort', interrupt);
    stopWaiting?.removeEventListener('abort', beginGrace);
  }
}
