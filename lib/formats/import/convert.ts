import type { Readable } from 'node:stream';
import { checkOptionNames } from '../../core/option-names';
import { TASK_OPTIONS, type TaskOptions } from '../../core/task-options';
import { convertersFor } from './formats';
import { resolveInputs, type ImportInput } from './input';
import { JSON_OPTIONS, type JsonOptions } from './options';
import { convertAll, type ImportResult } from './pass';

/** A file's records are gathered into pieces of this size, so that each is worth a query. */
const PIECE_BYTES = 2 ** 19;

/** Options for {@link convertJson}. */
export interface ConvertOptions extends JsonOptions, TaskOptions {}

/**
 * Converts the input that {@link importJson} accepts, without writing a file. It yields pieces of
 * whole CBOR records, and returns the counts when the input ends.
 *
 * Each piece can be passed to `openSequence` or `decodeSequence`. A stream's records are yielded as
 * they arrive. Memory does not grow with the input.
 *
 * @throws `ERR_BAD_JSON` if JSON input is not valid. The earlier records are yielded first.
 */
export async function* convertJson(
  input: ImportInput,
  options: ConvertOptions = {},
): AsyncGenerator<Uint8Array, ImportResult> {
  checkOptionNames('convertJson', options, { ...JSON_OPTIONS, ...TASK_OPTIONS });
  const createConverter = convertersFor(options);
  const inputs = resolveInputs(input, options.from === 'cbor');
  const isLive = inputs.some(({ size }) => size === undefined);
  const total = inputs.reduce((sum, { size = 0 }) => sum + size, 0);

  // The stream joins all that is converted while its reader works on the last piece.
  let wanted = (): void => undefined;
  const pieces: Readable = new (process.getBuiltinModule('node:stream').Readable)({
    highWaterMark: 8 * PIECE_BYTES,
    read: () => wanted(),
  });
  let [batch, bytes] = [[] as Uint8Array[], 0];
  let room = Promise.resolve();
  const release = (): void => {
    if (bytes > 0 && !pieces.push(batch.length === 1 ? batch[0] : Buffer.concat(batch)))
      room = new Promise((resolve) => (wanted = resolve));
    [batch, bytes] = [[], 0];
  };
  const pace = (): Promise<void> => {
    if (isLive || bytes >= PIECE_BYTES) release();
    return room;
  };

  const leaving = new AbortController();
  const signal = AbortSignal.any([leaving.signal, options.signal ?? []].flat());
  const converted = convertAll(
    inputs,
    total,
    { ...options, signal, pace, isLive },
    createConverter,
    (items) => {
      batch.push(items);
      bytes += items.length;
    },
  ).finally(() => {
    release();
    pieces.push(null);
  });
  // A failure is thrown after the records that came before it.
  converted.catch(() => undefined);
  try {
    yield* pieces as AsyncIterable<Uint8Array>;
    return await converted;
  } finally {
    leaving.abort();
    wanted();
  }
}
