// Gives a writer the sink that its options ask for.
import { existsSync } from 'node:fs';
import { checkOptionNames } from '../core/option-names';
import { pathOf, type FileName } from '../files/files';
import type { Permissions } from '../files/permissions';
import { AtomicAppend } from './atomic-append';
import { LogFile } from './log-file';
import { NewLog } from './new-log';
import { WRITER_OPTIONS, writerSettings, type WriterOptions, type WriterSettings } from './options';
import { RotatingLog } from './rotation';
import { refuseToHideSegments } from './series';
import type { SinkOwner } from './sink';
import { Writer } from './writer';

/**
 * Starts or continues a log, and locks it against other writers. Continuing a sealed log costs the
 * size of its index; an unsealed one is scanned.
 */
export function createWriter<T = unknown>(file: FileName, options: WriterOptions = {}): Writer<T> {
  checkOptionNames('createWriter', options, WRITER_OPTIONS);
  return openWriter(file, options);
}

/** @internal What only our own callers say. */
export interface Overrides {
  /** For one that ends at an error: gets the failures that should not end it. */
  onSetback?: WriterSettings['onSetback'];
  /** Those of the file that the records come from. */
  within?: Permissions | undefined;
  /** As atomic as the other options allow, where the option itself would refuse them. */
  atomic?: boolean;
}

/** @internal For callers whose own options are among the writer's. */
export function openWriter<T>(
  file: FileName,
  options: WriterOptions,
  { onSetback, within, atomic }: Overrides = {},
): Writer<T> {
  const path = pathOf(file);
  const given = writerSettings(path, options);
  const settings = { ...given, onSetback, files: { ...given.files, within } };
  const { mode, rotate, files } = settings;
  if (!rotate) refuseToHideSegments(path);
  const openInPlace = (name: string, owner: SinkOwner): LogFile | RotatingLog =>
    rotate
      ? new RotatingLog(name, mode, files, rotate, owner)
      : LogFile.open(name, mode, files, owner);
  if (!(atomic || settings.atomic))
    return new Writer(path, settings, (owner) => openInPlace(path, owner));

  const hasRecords = rotate || (mode === 'append' && existsSync(path));
  return new Writer(path, { ...settings, flushMs: Infinity }, () =>
    hasRecords ? new AtomicAppend(path, settings, openInPlace) : NewLog.start(path, mode, files),
  );
}
