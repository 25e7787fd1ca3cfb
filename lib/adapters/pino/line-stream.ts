import { setTimeout } from 'node:timers/promises';
import { isMainThread } from 'node:worker_threads';
import type { FileName } from '../../files/file-name';
import type { Writer } from '../../write/writer';
import { Bursts } from '../stream/bursts';
import { WriteStream, type Callback, type WriteStreamOptions } from '../stream/write-stream';

const WANTS_METADATA = Symbol.for('pino.metadata');
const FATAL = 60;
const PATIENCE_MS = 500;

/**
 * @internal pino assumes that a line is safe once `write` returns, so this stream flushes within
 * `write`. A single target gets many lines in one chunk. One of several targets gets lines singly,
 * so it buffers those after the first until the tick ends or a line is fatal.
 */
export class LineStream extends WriteStream {
  readonly [WANTS_METADATA] = true;
  /** pino sets this before each line, for one of several targets. */
  lastLevel = 0;
  /** Absent unless lines are gathered. */
  private readonly bursts: Bursts | undefined;
  private patience: Promise<void> | undefined;

  constructor(file: FileName, options: WriteStreamOptions, sync: boolean) {
    super(file, { ...options, input: 'ndjson', flushMs: sync ? 0 : (options.flushMs ?? 0) });
    // Among the service's own code, `process.exit` could come before the tick ends.
    if (!sync && !isMainThread) this.bursts = new Bursts(() => this.uncork());
  }

  override write(lines: unknown, encoding?: BufferEncoding | Callback, done?: Callback): boolean {
    const first = this.bursts?.begins();
    const wantsMore = super.write(lines, encoding, done);
    if (first) {
      this.cork();
    } else if (this.bursts && this.lastLevel >= FATAL) {
      this.uncork();
      this.cork();
    }
    return wantsMore;
  }

  /** The service's exit waits for this. A compression that takes long is left to the next start. */
  protected override async closeWriter(writer: Writer): Promise<void> {
    writer.close();
    this.patience ??= setTimeout(PATIENCE_MS, undefined, { ref: false });
    await Promise.race([writer.closeAsync(), this.patience]);
  }

  override _writev(lines: { chunk: Buffer }[], done: Callback): void {
    this._write(Buffer.concat(lines.map(({ chunk }) => chunk)), 'utf8', done);
  }
}
