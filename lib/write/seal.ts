import { fstatSync, fsync, readSync } from 'node:fs';
import { promisify } from 'node:util';
import type { BuildIndexOptions } from '../codec/encode';
import { INDEX_OPTIONS, indexRequest } from '../codec/index-options';
import { integerIn } from '../core/arguments';
import { namingFile, pathOf, type FileName } from '../files/files';
import type { LockedFile } from '../files/lock';
import { lockLog } from '../files/uncommitted';
import { runTask } from '../core/task';
import { TASK_OPTIONS, type TaskOptions } from '../core/task-options';
import { checkOptionNames } from '../core/option-names';
import { CborseekError } from '../core/errors';
import { core } from '../core/addon';
import { discardCheckpoint } from './checkpoint';
import { maxTornBytesOf, type TailOptions, type TornTail } from './options';
import { cutTail, writeFrame } from './tail';

/** For {@link seal}. */
export interface SealOptions extends BuildIndexOptions, TailOptions, TaskOptions {}

/** What sealing found and wrote. */
export interface SealResult {
  /** 1 for a document. */
  items: number;
  /** Where the data ends and the index starts. */
  dataBytes: number;
  /** 0 if the data is too small to earn an index. */
  indexBytes: number;
  /** What was cut from the end, if that was not a whole record. */
  torn?: TornTail;
}

/**
 * Indexes a log or a document in place, instead of any index that it had. One pass over the file, off
 * the event loop, with only the index in memory. A damaged file is refused and left as it was.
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

  const locked = lockLog(path);
  const sync = (): Promise<void> => promisify(fsync)(locked.descriptor);
  try {
    const survey = await runTask(
      (job) => core.surveyFile(locked.descriptor, path, request, offset, job),
      options,
    );
    const frame = Buffer.from(core.writeFrame(survey.builder));
    core.freeBuilder(survey.builder);
    const result = { items: survey.items, dataBytes: survey.dataEnd, indexBytes: frame.length };
    if (endsWith(locked, survey, frame)) {
      discardCheckpoint(locked);
      return result;
    }

    await sync();
    options.signal?.throwIfAborted();
    requireUnchanged(locked, survey);
    const torn = cutTail(locked, survey, maxTornBytes);
    writeFrame(locked, survey.dataEnd, frame);
    await sync();
    discardCheckpoint(locked);
    return torn ? { ...result, torn } : result;
  } catch (error) {
    throw namingFile(error, path);
  } finally {
    locked.close();
  }
}

function endsWith(file: LockedFile, { dataEnd, fileSize }: Native.Survey, frame: Buffer): boolean {
  if (fileSize - dataEnd !== frame.length) return false;
  const old = Buffer.alloc(frame.length);
  readSync(file.descriptor, old, { position: dataEnd });
  return old.equals(frame);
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
