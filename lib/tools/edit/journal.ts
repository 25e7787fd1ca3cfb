import { existsSync, fdatasyncSync, fstatSync, ftruncateSync, writeFileSync } from 'node:fs';
import { decodeWith } from '../../codec/decode';
import { indexRequest } from '../../codec/index-options';
import { DECODE_OPTIONS, decodeSettings, type DecodeOptions } from '../../codec/options';
import type { TapeContext } from '../../codec/tape-reader';
import type { ArenaOptions, Resource } from '../../core/arena';
import { flag } from '../../core/arguments';
import { PendingFile, writeAtomically } from '../../logs/atomic-file';
import { writeAll, withFile } from '../../files/files';
import { pathOf, type FileName } from '../../files/file-name';
import { lockFile, type LockedFile } from '../../files/lock';
import { checkOptionNames } from '../../core/option-names';
import { runTask } from '../../core/task';
import type { TaskOptions } from '../../core/task-options';
import { CborseekError } from '../../core/errors';
import { core } from '../../core/addon';
import { encodeSteps, type Step } from '../../read/steps';
import { Appender } from '../../write/appender';
import { maxTornBytesOf, type TailOptions } from '../../write/options';
import { cutTail } from '../../write/tail';
import type { Patch } from './operations';
import { editRequest, encodeValue, VALUE_OPTIONS, type ValueOptions } from './options';

/** Options for {@link openJournal}. */
export interface JournalOptions extends ValueOptions, DecodeOptions, TailOptions, ArenaOptions {
  /**
   * The document to start with if the file does not exist. Without it, a missing file throws
   * `ENOENT`.
   */
  initial?: unknown;
  /**
   * Whether `append` waits until the patch is on disk.
   *
   * @defaultValue `true`
   */
  sync?: boolean | undefined;
  /**
   * `false` writes only the document and its patches, with no checksums and no index frame.
   *
   * @defaultValue `true`
   */
  checksums?: boolean | undefined;
}

/**
 * A file that holds a document followed by the patches made to it. Call {@link openJournal} to open
 * one.
 *
 * Until its first `append`, a journal takes no lock and reads the file as it was when opened. From
 * then until `compact` or `close`, it is the file's only writer.
 */
export class Journal<T = unknown> implements Resource {
  private readonly request: () => Native.EditRequest;
  private readonly context: TapeContext;
  private readonly index: Native.IndexRequest;
  private readonly syncs: boolean;
  private readonly maxTornBytes: number;
  private folded: Native.FoldedJournal | undefined;
  private lock: LockedFile | undefined;
  /** Keeps the checksums, from the first patch on. */
  private appender: Appender | undefined;
  private compacting = false;
  private closed = false;

  /** @internal */
  constructor(
    private readonly path: string,
    private readonly options: JournalOptions,
  ) {
    options.arena?.requireOpen();
    this.request = editRequest({ ...options, kind: 'sequence', offset: 0 }, path);
    this.context = { settings: decodeSettings(options), file: path };
    this.index = indexRequest(
      'sequence',
      flag('checksums', options.checksums, true) ? {} : { stride: 0 },
    );
    this.syncs = flag('sync', options.sync, true);
    this.maxTornBytes = maxTornBytesOf(options);
    if (options.initial !== undefined && !existsSync(path))
      create(path, encodeValue(options.initial, options), this.index);
    this.fold();
    options.arena?.adopt(this);
  }

  /** The number of patches that follow the document. */
  get patches(): number {
    return this.fold().patches;
  }

  /** Returns the document with every patch applied, in time linear in its size. */
  value(): T {
    return this.get() as T;
  }

  /**
   * Returns the value at these steps, or `undefined` if there is none. Only that value is decoded.
   */
  get<V = unknown>(...steps: Step[]): V | undefined {
    const bytes = core.readJournal(this.fold().native, encodeSteps(steps));
    return bytes && (decodeWith(new Uint8Array(bytes), this.context) as V);
  }

  /**
   * Checks that a patch applies to the current value, and appends it. If the call throws, the value
   * is unchanged.
   *
   * It costs one write, and a look-up for each operation. The first call also reads the file again.
   *
   * @throws `ERR_BAD_PATCH`, `ERR_PATH_ABSENT` or `ERR_TEST_FAILED` if the patch does not apply.
   * @throws `ERR_LOCKED` if another writer has the file, or `ERR_BUSY` during {@link compact}.
   */
  append(operations: Patch): void {
    const patch = encodeValue(operations, this.options);
    const file = this.acquire();
    const folded = this.dropTail(file);
    core.applyToJournal(folded.native, patch);
    try {
      writeAll(file, patch, folded.end);
      if (this.syncs) fdatasyncSync(file.descriptor);
    } catch (error) {
      core.revertJournal(folded.native);
      try {
        ftruncateSync(file.descriptor, folded.end);
      } catch {
        // The next `append` cuts what stays.
      }
      throw error;
    }
    this.appender!.add(patch);
    folded.end += patch.length;
    folded.patches++;
  }

  /**
   * Replaces the file with one that holds only the current value, in linear time. A failure or a
   * crash leaves either the old file or the new one, whole. Reads still work during compaction, but
   * `append` throws `ERR_BUSY`.
   */
  async compact(options?: TaskOptions): Promise<void> {
    const file = this.acquire();
    if (this.fold().patches === 0) return;
    this.dropTail(file);
    this.seal();
    this.compacting = true;
    try {
      await writeAtomically(this.path, { replace: file }, async ({ descriptor }) => {
        await runTask(
          (job) => core.compactInto(file.descriptor, this.request(), descriptor, this.index, job),
          options,
        );
        // Windows replaces no file that is mapped.
        this.unfold();
      });
    } finally {
      // The lock is on the old file. The next `append` takes that of the new one.
      this.compacting = false;
      this.release();
    }
  }

  /**
   * Seals the file if patches were appended, unmaps it and releases its lock. A compaction that has
   * begun continues.
   */
  close(): void {
    this.closed = true;
    this.options.arena?.release(this);
    if (!this.compacting) this.release();
  }

  /** Calls {@link close} at the end of a `using` block. */
  [Symbol.dispose](): void {
    this.close();
  }

  private requireOpen(): void {
    if (this.closed)
      throw new CborseekError('ERR_CLOSED', 'the journal has been closed', { file: this.path });
  }

  private fold(): Native.FoldedJournal {
    this.requireOpen();
    const read = (descriptor: number): Native.FoldedJournal =>
      core.foldJournal(descriptor, this.request());
    return (this.folded ??=
      this.lock && !this.compacting ? read(this.lock.descriptor) : withFile(this.path, read));
  }

  private unfold(): void {
    if (this.folded) core.closeJournal(this.folded.native);
    this.folded = undefined;
  }

  private acquire(): LockedFile {
    this.requireOpen();
    if (this.compacting)
      throw new CborseekError('ERR_BUSY', 'the journal is being compacted', { file: this.path });
    if (!this.lock) {
      this.lock = lockFile(this.path);
      // Another writer may have come and gone since it was read.
      this.unfold();
    }
    return this.lock;
  }

  private seal(): void {
    try {
      this.appender?.seal();
    } catch {
      // Every patch is in the file, and its checksum in the checkpoint.
    }
    this.dropAppender();
  }

  private dropAppender(): void {
    this.appender?.close();
    this.appender = undefined;
  }

  private release(): void {
    this.unfold();
    this.seal();
    this.lock?.close();
    this.lock = undefined;
  }

  /** Cuts off an index frame or a torn patch, so that the next patch follows a whole item. */
  private dropTail(file: LockedFile): Native.FoldedJournal {
    const { end, patches, sealed } = this.fold();
    const fileSize = fstatSync(file.descriptor).size;
    if (fileSize !== end || !this.appender) {
      this.dropAppender();
      // Windows cuts no file that is mapped.
      this.unfold();
      if (fileSize < end) {
        const reason = 'the file was truncated while it was open';
        throw new CborseekError('ERR_FILE_CHANGED', reason, { file: this.path });
      }
      if (!sealed && fileSize > end) {
        const tail = { tail: Native.Tail.TornItem, items: 1 + patches, dataEnd: end, fileSize };
        cutTail(file, tail, this.maxTornBytes);
      }
      this.appender = new Appender(file, this.index, this.maxTornBytes);
    }
    return this.fold();
  }
}

function create(path: string, document: Uint8Array, index: Native.IndexRequest): void {
  const pending = new PendingFile(path);
  try {
    const { frame } = core.indexBytes(document, index, 0);
    writeFileSync(pending.file.descriptor, Buffer.concat([document, new Uint8Array(frame)]));
    pending.commit();
  } finally {
    pending.close();
  }
}

/**
 * Opens a journal and applies its patches in memory, without decoding the document.
 *
 * @throws `ENOENT` if the file does not exist and `initial` is not given.
 */
export function openJournal<T = unknown>(file: FileName, options: JournalOptions = {}): Journal<T> {
  checkOptionNames('openJournal', options, {
    initial: true,
    sync: true,
    checksums: true,
    maxTornBytes: true,
    arena: true,
    ...VALUE_OPTIONS,
    ...DECODE_OPTIONS,
  });
  return new Journal(pathOf(file), options);
}
