// `erase` and `update`, as users call them.
import { decodeSettings } from '../../codec/options';
import { loadSettings } from '../../codec/tape-reader';
import { flag, invalidArgument } from '../../core/arguments';
import { checkOptionNames, type OptionNames } from '../../core/option-names';
import { TASK_OPTIONS, type TaskOptions } from '../../core/task-options';
import { pathOf, type FileName } from '../../files/files';
import { isRotated } from '../../logs/folder';
import { parseSegmentPath } from '../../logs/names';
import type { Doubt } from '../../query/doubts';
import { encodeRequest } from '../../query/request';
import { READING_OPTIONS, readingOptionsOf } from '../../query/rules';
import { settingsOf, windowOf, withinWindow, type FilterOptions } from '../../query/spec';
import type { Where } from '../../query/where-types';
import {
  COMPRESSION_OPTIONS,
  compressionSettings,
  type CompressionOptions,
} from '../../write/compress/options';
import { lowerChanges, type Changes } from './changes';
import { doubtsAboutFilter, refuseDoubted, refuseMatchingAll } from './guard';
import { IncompleteError, type Revised } from './incomplete';
import { VALUE_OPTIONS, type ValueOptions } from './options';
import { Reviser } from './reviser';

/** For {@link update}. `level` and `frameSize` are for compressed files, which do not record their own. With `timeField`, `since` and `until` go by that field alone. */
export interface UpdateOptions
  extends ValueOptions, Omit<FilterOptions, 'where'>, CompressionOptions, TaskOptions {
  /** Only counts. */
  dryRun?: boolean | undefined;
  /** Allows a filter that is true of any record, or one that looks for empty text. */
  all?: boolean | undefined;
  /** Allows a filter that `diagnose` doubts, such as one on a field that no record has. */
  ignoreDoubts?: boolean | undefined;
  /** Called for each doubt that does not stop the change, such as that about records with no time. */
  onDoubt?: ((doubt: Doubt) => void) | undefined;
}

/** For {@link erase}. */
export interface EraseOptions extends UpdateOptions {
  /** Leaves no `{}`, so that later records change their positions. Not for a rotated log. */
  compact?: boolean | undefined;
}

const UPDATE_OPTIONS: OptionNames<UpdateOptions> = {
  dryRun: true,
  all: true,
  ignoreDoubts: true,
  onDoubt: true,
  since: true,
  until: true,
  ...READING_OPTIONS,
  ...VALUE_OPTIONS,
  ...COMPRESSION_OPTIONS,
  ...TASK_OPTIONS,
};

/**
 * Replaces each match with `{}`, in a file or a whole rotated log. Each file changes wholly or not at
 * all, and only if it has a match. Linear in those files, with memory for one index. If a file may still hold a match, it does all that it can, and rejects with `ERR_INCOMPLETE`.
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
  // A field that is to be filled in is expected to be absent.
  return revise(
    path,
    where,
    Native.Revising.Update,
    lowerChanges(changes, options),
    options,
    ({ reason, path }) => reason === 'absent' && Object.hasOwn(changes.$set ?? {}, path),
  );
}

async function revise(
  log: string,
  where: Where,
  action: Native.Revising,
  edits: Native.FieldEdit[],
  options: UpdateOptions,
  isMeant: (doubt: Doubt) => boolean = () => false,
): Promise<Revised> {
  const { timeField, signal, onProgress, onDoubt } = options;
  if (where === undefined) throw invalidArgument('where', 'an object of conditions', where);
  if (onDoubt !== undefined && typeof onDoubt !== 'function')
    throw invalidArgument('onDoubt', 'a function', onDoubt);
  // A record that has no `expires` must not be erased for the time of its writing.
  const within = withinWindow(
    where,
    windowOf(options),
    timeField === undefined ? '$time' : `$time:${timeField}`,
  );
  const settings = settingsOf({
    ...readingOptionsOf(options),
    where: within,
    select: [],
    signal,
    onProgress,
  });
  if (!flag('all', options.all)) refuseMatchingAll(settings.filter);
  compressionSettings(options);
  const limits = decodeSettings(options);
  const revision = { action, request: encodeRequest(settings), edits };
  const load = (): Native.Revision => {
    loadSettings(limits);
    return revision;
  };
  const run = (dryRun: boolean): Promise<Revised> =>
    new Reviser(load, action !== Native.Revising.Update, { ...options, dryRun }).run(log);

  const dryRun = flag('dryRun', options.dryRun);
  const ignoresDoubts = flag('ignoreDoubts', options.ignoreDoubts);
  const doubts = ignoresDoubts
    ? []
    : (await doubtsAboutFilter(log, settings, options)).filter((doubt) => !isMeant(doubt));
  refuseDoubted(
    log,
    doubts.filter(({ reason }) => reason === 'syntax'),
  );
  const grave = doubts.filter(({ reason }) => reason !== 'no time');
  // An update can be refused for any one record, and must then have changed no other segment.
  const triesFirst = grave.length > 0 || (action === Native.Revising.Update && isRotated(log));
  const foreseen = dryRun || triesFirst ? await run(true) : undefined;
  if (foreseen && foreseen.changed > 0) refuseDoubted(log, grave);
  for (const doubt of doubts) onDoubt?.(doubt);
  if (dryRun) return foreseen!;
  const result = await run(false);
  if (result.left.length > 0) throw new IncompleteError(log, result);
  return result;
}
