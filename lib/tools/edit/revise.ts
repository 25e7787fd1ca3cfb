// `erase` and `update`, as users call them.
import { decodeSettings } from '../../codec/options';
import { loadSettings } from '../../codec/tape-reader';
import { flag, invalidArgument } from '../../core/arguments';
import { CborseekError } from '../../core/errors';
import { checkOptionNames, type OptionNames } from '../../core/option-names';
import { TASK_OPTIONS, type TaskOptions } from '../../core/task-options';
import { pathOf, type FileName } from '../../files/files';
import { isRotated, parseSegmentPath } from '../../files/segments';
import { encodeRequest } from '../../query/request';
import { settingsOf } from '../../query/spec';
import type { TimeOptions } from '../../query/times';
import type { Where } from '../../query/where-types';
import {
  COMPRESSION_OPTIONS,
  compressionSettings,
  type CompressionOptions,
} from '../../write/compress/options';
import { lowerChanges, type Changes } from './changes';
import { VALUE_OPTIONS, type ValueOptions } from './options';
import { Reviser, type Revised } from './reviser';

/** For {@link update}. `level` and `frameSize` are for compressed files, which do not record their own. */
export interface UpdateOptions extends ValueOptions, TimeOptions, CompressionOptions, TaskOptions {
  /** Only counts. */
  dryRun?: boolean;
  /** Allows a filter with no condition, or one that looks for empty text. */
  all?: boolean;
}

/** For {@link erase}. */
export interface EraseOptions extends UpdateOptions {
  /** Leaves no `{}`, so that later records change their positions. Not for a rotated log. */
  compact?: boolean;
}

const UPDATE_OPTIONS: OptionNames<UpdateOptions> = {
  dryRun: true,
  all: true,
  timeUnit: true,
  timeZone: true,
  ...VALUE_OPTIONS,
  ...COMPRESSION_OPTIONS,
  ...TASK_OPTIONS,
};

/**
 * Replaces each match with `{}`, in a file or a whole rotated log. Each file changes wholly or not at
 * all, and only if it has a match. Linear in those files, with memory for one index.
 */
export async function erase(
  log: FileName,
  where: Where,
  options: EraseOptions = {},
): Promise<Revised> {
  const path = pathOf(log, 'log');
  checkOptionNames('erase', options, { compact: true, ...UPDATE_OPTIONS });
  const compact = flag('compact', options.compact);
  if (compact && (isRotated(path) || parseSegmentPath(path)))
    throw invalidArgument(
      'compact',
      'left out for a rotated log, whose names are positions',
      compact,
    );
  return revise(path, where, compact ? Native.Revising.Drop : Native.Revising.Erase, [], options);
}

/** Sets, unsets and renames fields of each match, as {@link erase} goes about it. Other values keep their bytes. */
export async function update(
  log: FileName,
  where: Where,
  changes: Changes,
  options: UpdateOptions = {},
): Promise<Revised> {
  const path = pathOf(log, 'log');
  checkOptionNames('update', options, UPDATE_OPTIONS);
  return revise(path, where, Native.Revising.Update, lowerChanges(changes, options), options);
}

function revise(
  log: string,
  where: Where,
  action: Native.Revising,
  edits: Native.FieldEdit[],
  options: UpdateOptions,
): Promise<Revised> {
  const { timeUnit, timeZone, signal, onProgress } = options;
  if (where === undefined) throw invalidArgument('where', 'an object of conditions', where);
  const settings = settingsOf({ where, select: [], timeUnit, timeZone, signal, onProgress });
  const { isEmpty, seeksEmptyText } = settings.filter;
  if ((isEmpty || seeksEmptyText) && !flag('all', options.all)) {
    const slip = isEmpty ? 'has no condition' : 'looks for empty text';
    const reason = `the filter ${slip}; to change every record, say \`all: true\` (--all)`;
    throw new CborseekError('ERR_INVALID_ARGUMENT', reason);
  }
  compressionSettings(options);
  const limits = decodeSettings(options);
  const revision = { action, request: encodeRequest(settings), edits };
  const load = (): Native.Revision => {
    loadSettings(limits);
    return revision;
  };
  const dryRun = flag('dryRun', options.dryRun);
  return new Reviser(load, action !== Native.Revising.Update, { ...options, dryRun }).run(log);
}
