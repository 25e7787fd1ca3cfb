// Gives a writer the sink that its options ask for.
import { existsSync } from 'node:fs';
import { checkOptionNames } from '../core/option-names';
import { pathOf, type FileName } from '../files/file-name';
import type { Permissions } from '../files/permissions';
import type { KnownFolders } from '../logs/folder';
import { lockLog, refuseToHideSegments } from '../logs/lock';
import { AtomicAppend } from './atomic-append';
import { AtomicSeries } from './atomic-series';
import { LogFile } from './log-file';
import { NewLog } from './new-log';
import {
  WRITER_OPTIONS,
  writerSettings,
  type FileSettings,
  type WriterOptions,
  type WriterSettings,
} from './options';
import { RotatingLog } from './rotation';
import type { Sink, SinkOwner } from './sink';
import { Writer } from './writer';

/**
 * Creates or continues a log, and locks it against other writers. Continuing a sealed log reads its
 * index. An unsealed log is scanned from its last checkpoint, or from the start if it has none.
 *
 * @throws `EEXIST` if the log exists and `mode` is `'create'`.
 * @throws `ERR_LOCKED` if another writer has the log open.
 * @throws `ERR_DAMAGED` if the log to append to is damaged.
 * @throws `ERR_UNSUPPORTED` if the file's name ends in `.zst`.
 * @example
 * ```js
 * import { createWriter } from 'cborseek';
 *
 * const writer = createWriter('app.cbor', { mode: 'append' });
 * writer.write({ level: 'info', msg: 'started' });
 * console.log(writer.length); // 1
 * writer.close();
 * ```
 */
export function createWriter<T = unknown>(file: FileName, options: WriterOptions = {}): Writer<T> {
  checkOptionNames('createWriter', options, WRITER_OPTIONS);
  return openWriter(file, options);
}

/** @internal What only our own callers say. */
export interface Overrides {
  /** Receives the non-fatal failures, for a caller that would stop at any other error. */
  onSetback?: WriterSettings['onSetback'];
  /** The permissions of the file that the records come from. */
  within?: Permissions | undefined;
  /**
   * Writes atomically as far as the other options allow, even those that the public `atomic`
   * refuses.
   */
  atomic?: boolean;
  /** Cached folder listings, for a caller that creates many logs. */
  folders?: KnownFolders;
  divert?: FileSettings['divert'];
}

/**
 * @internal Creates a writer without checking option names, for callers that have further options
 * of their own.
 */
export function openWriter<T>(
  file: FileName,
  options: WriterOptions,
  { onSetback, within, atomic, folders, divert }: Overrides = {},
): Writer<T> {
  const path = pathOf(file);
  const given = writerSettings(path, options);
  const { mode, rotate } = given;
  const files = { ...given.files, within, folders, divert };
  const isAtomic = atomic === true || given.atomic;
  if (!rotate) refuseToHideSegments(path, folders?.readLog);
  const openSink = (owner: SinkOwner): Sink => {
    if (rotate)
      return new (isAtomic ? AtomicSeries : RotatingLog)(path, mode, files, rotate, owner);
    if (!isAtomic) return LogFile.open(path, mode, files, owner);
    return mode === 'append' && existsSync(path)
      ? new AtomicAppend(lockLog(path), files, owner)
      : NewLog.start(path, mode, files, owner);
  };
  const flushMs = isAtomic ? Infinity : given.flushMs;
  return new Writer(path, { ...given, onSetback, files, flushMs }, openSink);
}
