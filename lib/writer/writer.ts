import { closeSync, fsyncSync, openSync, writeFileSync } from 'node:fs';
import { Encoder } from '../codec/encoder';
import { indexRequest } from '../codec/index-options';
import { sequenceSettings } from '../codec/options';
import type { Resource } from '../common/arena';
import { oneOf } from '../common/arguments';
import { pathOf, type FileName } from '../common/files';
import { CborseekError } from '../errors';
import { core } from '../native/core';
import type { WriterOptions } from './options';

const FLUSH_BYTES = 256 * 1024;

/** Writes records to a log, indexing them as it goes. */
export class Writer<T = unknown> implements Resource {
  private readonly encoder: Encoder;
  /** @internal */
  private readonly builder: Native.Builder;
  private descriptor: number | undefined;
  private count = 0;

  /** @internal */
  constructor(
    private readonly file: string,
    private readonly options: WriterOptions,
  ) {
    options.arena?.requireOpen();
    this.encoder = new Encoder(sequenceSettings(options), 2 * FLUSH_BYTES);
    this.builder = core.createBuilder(indexRequest('sequence', options));
    const mode = oneOf('mode', options.mode ?? 'create', ['create', 'overwrite']);
    this.descriptor = openSync(file, mode === 'create' ? 'wx' : 'w');
    options.arena?.adopt(this);
  }

  /** The number of records, with those still buffered. */
  get length(): number {
    return this.count;
  }

  /** Buffers one record. A value that cannot be encoded leaves the writer as it was. */
  write(value: T): void {
    this.open();
    this.encoder.item(value);
    this.count++;
    if (this.encoder.at >= FLUSH_BYTES) this.flush();
  }

  /** @internal Writes whole, well-formed items that stand alone. */
  writeEncoded(items: Uint8Array, count: number): void {
    this.open();
    this.encoder.append(items);
    this.count += count;
    if (this.encoder.at >= FLUSH_BYTES) this.flush();
  }

  /** Hands the buffered records to the OS. */
  flush(): void {
    const items = this.encoder.written();
    writeFileSync(this.open(), items);
    core.addItems(this.builder, items);
    this.encoder.clear();
  }

  /** Seals the file with its index, and syncs it. */
  close(): void {
    const { descriptor } = this;
    if (descriptor === undefined) return;
    try {
      this.flush();
      writeFileSync(descriptor, new Uint8Array(core.writeFrame(this.builder)));
      fsyncSync(descriptor);
    } finally {
      this.descriptor = undefined;
      this.options.arena?.release(this);
      closeSync(descriptor);
    }
  }

  [Symbol.dispose](): void {
    this.close();
  }

  private open(): number {
    if (this.descriptor !== undefined) return this.descriptor;
    throw new CborseekError('ERR_CLOSED', 'the writer has been closed', { file: this.file });
  }
}

/** Starts a log. */
export function createWriter<T = unknown>(file: FileName, options: WriterOptions = {}): Writer<T> {
  return new Writer(pathOf(file), options);
}
