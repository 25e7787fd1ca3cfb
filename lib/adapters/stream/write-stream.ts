import { Writable } from 'node:stream';
import type { Arena, Resource } from '../../core/arena';
import { oneOf } from '../../core/arguments';
import type { FileName } from '../../files/file-name';
import { checkOptionNames } from '../../core/option-names';
import { CborseekError } from '../../core/errors';
import { JsonConverter } from '../../formats/import/converter';
import type { JsonOptions } from '../../formats/import/options';
import { WRITER_OPTIONS, type WriterOptions } from '../../write/options';
import { Setbacks } from '../../write/warnings';
import { openWriter } from '../../write/create';
import type { Writer } from '../../write/writer';

/** The converter copies what it is given, so a large chunk goes a piece at a time. */
const PIECE_BYTES = 256 * 1024;

/** Options for {@link createWriteStream}. */
export interface WriteStreamOptions
  extends WriterOptions, Pick<JsonOptions, 'skipInvalid' | 'keepText' | 'maxItemBytes'> {
  /**
   * What the stream accepts. `'values'` puts it in object mode. `'ndjson'` accepts text, which may
   * be cut into chunks anywhere.
   *
   * @defaultValue `'values'`
   */
  input?: 'values' | 'ndjson' | undefined;
}

/** @internal */
export const TEXT_OPTIONS = { skipInvalid: true, keepText: true, maxItemBytes: true } as const;

/** @internal */
export type Callback = (error?: Error | null) => void;

/**
 * A `Writable` that writes a log. Call {@link createWriteStream} to create one.
 *
 * A `write` callback runs once the operating system has the records. `'finish'` is emitted once the
 * log is sealed and synced.
 *
 * A stream that fails or is destroyed seals the records it has accepted. With `atomic`, the stream
 * commits if it finishes, and otherwise aborts.
 */
export class WriteStream extends Writable implements Resource {
  private readonly writer: Writer;
  /** @internal Absent in object mode. */
  private readonly converter: JsonConverter | undefined;
  private readonly arena: Arena | undefined;
  /** @internal */
  private readonly setbacks = new Setbacks();
  private readonly atomic: boolean;
  private inputEnded = false;

  /** @internal */
  constructor(file: FileName, options: WriteStreamOptions) {
    const input = oneOf('input', options.input ?? 'values', ['values', 'ndjson']);
    super({ objectMode: input === 'values' });
    this.atomic = options.atomic === true;
    this.arena = options.arena;
    this.arena?.requireOpen();
    if (input === 'ndjson') {
      requirePlainEncoding(options);
      const { skipInvalid, keepText, maxDepth, maxItemBytes } = options;
      this.converter = new JsonConverter(
        { from: 'ndjson', skipInvalid, keepText, maxDepth, maxItemBytes },
        (items, count) => this.writer.writeEncoded(items, count),
      );
    }
    const onError = options.onError ?? ((error: Error) => this.destroy(error));
    this.writer = openWriter(
      file,
      { ...options, onError, arena: undefined },
      { onSetback: options.onError ?? this.setbacks.note },
    );
    this.arena?.adopt(this);
  }

  /** The number of records in the log. See {@link Writer.length}. */
  get length(): number {
    return this.writer.length;
  }

  /** The number of bad lines that `skipInvalid` has skipped. */
  get skipped(): number {
    return this.converter?.tally().skipped ?? 0;
  }

  /** Hands buffered records to the operating system. See {@link Writer.flush}. */
  flush(): void {
    this.writer.flush();
  }

  /** Blocks until the records are on disk. See {@link Writer.sync}. */
  sync(): void {
    this.writer.sync();
  }

  /** Resolves once the records are on disk. See {@link Writer.syncAsync}. */
  syncAsync(): Promise<void> {
    return this.writer.syncAsync();
  }

  /** Ends the stream, and seals the log before it returns. After `end()`, wait for `'finish'` instead. */
  close(): void {
    if (this.destroyed || this.writableEnded) return;
    if (this.atomic) return void this.destroy();
    try {
      while (this.writableCorked > 0) this.uncork();
      this.endInput();
    } finally {
      try {
        this.writer.close();
      } finally {
        this.end();
      }
    }
  }

  /** Calls {@link close} at the end of a `using` block. */
  [Symbol.dispose](): void {
    this.close();
  }

  /**
   * @internal Only the caller's callback waits for the flush. If `_write` did, later chunks would
   * queue in memory, out of reach of the flush at exit.
   */
  override write(chunk: unknown, encoding?: BufferEncoding | Callback, done?: Callback): boolean {
    if (typeof encoding === 'function') return super.write(chunk, this.onceFlushed(encoding));
    return super.write(
      chunk,
      encoding!,
      typeof done === 'function' ? this.onceFlushed(done) : done,
    );
  }

  /** @internal */
  override _write(chunk: unknown, _encoding: BufferEncoding, done: Callback): void {
    try {
      if (this.converter) convert(this.converter, chunk as Buffer);
      else this.writer.write(chunk);
    } catch (error) {
      this.inputEnded = true;
      return done(error as Error);
    }
    done();
  }

  /** @internal */
  override _final(done: Callback): void {
    const finish = async (): Promise<void> => {
      this.endInput();
      await (this.atomic ? this.writer.commit() : this.closeWriter(this.writer));
      if (!this.atomic) this.setbacks.throwFirst();
    };
    finish().then(() => done(), done);
  }

  /** @internal */
  override _destroy(cause: Error | null, done: Callback): void {
    this.arena?.release(this);
    const release = async (): Promise<void> => {
      // At once, so that whoever handles the failure can open the log again.
      this.writer.close();
      await this.closeWriter(this.writer);
    };
    release().then(
      () => done(cause),
      (error: Error) => done(cause ?? error),
    );
  }

  /** @internal */
  protected closeWriter(writer: Writer): Promise<void> {
    return writer.closeAsync();
  }

  /** @internal */
  private onceFlushed(done: Callback): Callback {
    return (error) => (error ? done(error) : this.writer.afterFlush((lost) => done(lost ?? null)));
  }

  /** Takes a last line that has no line break. */
  private endInput(): void {
    if (this.inputEnded) return;
    this.inputEnded = true;
    this.converter?.end();
  }
}

/**
 * Opens a log and returns a `Writable` for it. It has the same cost and throws the same errors as
 * {@link createWriter}.
 */
export function createWriteStream(file: FileName, options: WriteStreamOptions = {}): WriteStream {
  checkOptionNames('createWriteStream', options, {
    input: true,
    ...TEXT_OPTIONS,
    ...WRITER_OPTIONS,
  });
  return new WriteStream(file, options);
}

function convert(converter: JsonConverter, text: Buffer): void {
  for (let at = 0; at < text.length; at += PIECE_BYTES)
    converter.push(text.subarray(at, at + PIECE_BYTES));
}

/** JSON text never becomes JavaScript values, which would round its large integers. */
function requirePlainEncoding({ profile = 'default', shapes, shapedMaps }: WriterOptions): void {
  if (profile === 'default' && !shapes && !shapedMaps) return;
  throw new CborseekError(
    'ERR_INVALID_ARGUMENT',
    "`profile`, `shapes` and `shapedMaps` apply to values, not to input: 'ndjson'",
  );
}
