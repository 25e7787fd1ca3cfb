import { fstatSync, fsync, readSync } from 'node:fs';
import { promisify } from 'node:util';
import type { BuildIndexOptions } from '../codec/encode';
import { INDEX_OPTIONS, indexRequest } from '../codec/index-options';
import { integerIn } from '../core/arguments';
import { namingFile } from '../files/system-errors';
import { pathOf, type FileName } from '../files/file-name';
import type { LockedFile } from '../files/lock';
import { absolutePath } from '../files/paths';
import { lockLog } from '../logs/lock';
import { runTask } from '../core/task';
import { TASK_OPTIONS, type TaskOptions } from '../core/task-options';
import { checkOptionNames } from '../core/option-names';
import { CborseekError, succeeds } from '../core/errors';
import { Frame } from '../codec/frame';
import { core } from '../core/addon';
import { Checkpoint, discardCheckpoint, discardStripes } from './checkpoint';
import { maxTornBytesOf, type TailOptions, type TornTail } from './options';
import { cutTail, writeFrame } from './tail';

/** If a new frame cannot be written, an old one of up to this size is put back. Otherwise the checkpoint stays. */
const MOST_RESTORED_BYTES = 2 ** 26;

/** The options of {@link seal}. */
export interface SealOptions extends BuildIndexOptions, TailOptions, TaskOptions {}

/** What {@link seal} found and wrote. */
export interface SealResult {
  /** The number of records, which is 1 for a document. */
  items: number;
  /** The byte offset at which the data ends and the index starts. */
  dataBytes: number;
  /** The size of the index in bytes. It is 0 if the data is too small to need an index. */
  indexBytes: number;
  /** The incomplete last record that was moved to a side file, if there was one. */
  torn?: TornTail;
}

/**
 * Adds an index to a log or a document in place, replacing any existing index. It reads the file
 * once, off the event loop, and holds only the index in memory. A damaged file is left unchanged.
 *
 * @throws `ERR_LOCKED` if a writer has the file open.
 * @throws `ERR_DAMAGED` or `ERR_MALFORMED` if the file is damaged.
 * @throws `ERR_FILE_CHANGED` if another program appends to the file meanwhile.
 * @example
 * ```js
 * import { writeFileSync } from 'node:fs';
 * import { encode, seal } from 'cborseek';
 *
 * writeFileSync('plain.cbor', Buffer.concat([encode({ id: 1 }), encode({ id: 2 })]));
 * const { items } = await seal('plain.cbor');
 * console.log(items); // 2
 * ```
 */
export async function seal(file: FileName, options: SealOptions = {}): Promise<SealResult> {
  const path = pathOf(file);
  checkOptionNames('seal', options, {
    kind: true,
    offset: true,
    maxTornBytes: true,
    ...INDEX_OPTIONS,
    ...TASK_OPTIONS,
  });
  const request = indexRequest(options.kind, options);
  const offset = integerIn('offset', options.offset ?? 0, 0);
  const maxTornBytes = maxTornBytesOf(options);

  return sealLocked(lockLog(path), request, { ...options, offset, maxTornBytes });
}

/** @internal Takes over the lock. */
export async function sealLocked(
  locked: LockedFile,
  request: Native.IndexRequest,
  { offset = 0, maxTornBytes, ...options }: TaskOptions & { offset?: number; maxTornBytes: number },
): Promise<SealResult> {
  const { path } = locked;
  let builder: Native.Builder | undefined;
  let checkpoint: Checkpoint | undefined;
  const sync = (): Promise<void> => promisify(fsync)(locked.descriptor);
  try {
    const survey = await runTask(
      (job) => core.surveyFile(locked.descriptor, path, request, offset, job),
      options,
    );
    ({ builder } = survey);
    const frame = new Frame(builder);
    const result = { items: survey.items, dataBytes: survey.dataEnd, indexBytes: frame.size };
    if (endsWith(locked, survey, frame)) {
      discardCheckpoint(locked);
      discardStripes(locked);
      return result;
    }

    await sync();
    options.signal?.throwIfAborted();
    requireUnchanged(locked, survey);
    const hasFrame = survey.tail === Native.Tail.Frame;
    const oldSize = survey.fileSize - survey.dataEnd;
    const oldFrame =
      hasFrame && oldSize <= MOST_RESTORED_BYTES
        ? bytesAt(locked, survey.dataEnd, oldSize)
        : undefined;
    // Between the two frames, a log's checksums and stripes are in its checkpoint.
    if (hasFrame && request.kind === Native.Kind.Sequence && offset === 0) {
      checkpoint = new Checkpoint({ ...locked, path: absolutePath(path) }, builder, survey.dataEnd);
      if (checkpoint.obstacle) throw checkpoint.obstacle;
    }
    const torn = cutTail(locked, survey, maxTornBytes);
    try {
      writeFrame(locked, survey.dataEnd, frame);
    } catch (error) {
      if (oldFrame && succeeds(() => writeFrame(locked, survey.dataEnd, [oldFrame])))
        checkpoint?.remove(true);
      throw error;
    }
    await sync();
    discardCheckpoint(locked);
    discardStripes(locked);
    return torn ? { ...result, torn } : result;
  } catch (error) {
    throw namingFile(error, path);
  } finally {
    checkpoint?.close();
    if (builder) core.freeBuilder(builder);
    locked.close();
  }
}

function endsWith(file: LockedFile, { dataEnd, fileSize }: Native.Survey, frame: Frame): boolean {
  if (fileSize - dataEnd !== frame.size) return false;
  let offset = dataEnd;
  for (const chunk of frame) {
    if (!bytesAt(file, offset, chunk.length).equals(chunk)) return false;
    offset += chunk.length;
  }
  return true;
}

function bytesAt(file: LockedFile, position: number, length: number): Buffer {
  const bytes = Buffer.alloc(length);
  readSync(file.descriptor, bytes, { position });
  return bytes;
}

/** Other producers of CBOR know nothing of our lock. */
function requireUnchanged(file: LockedFile, survey: Native.Survey): void {
  if (fstatSync(file.descriptor).size === survey.fileSize) return;
  throw new CborseekError(
    'ERR_FILE_CHANGED',
    'another program is still writing this file; seal it when that has finished',
    { file: file.path },
  );
}
