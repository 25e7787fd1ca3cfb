// `erase` and `update`, as users call them.
import { decodeSettings } from '../../codec/options';
import { loadSettings } from '../../codec/tape-reader';
import { flag, invalidArgument } from '../../core/arguments';
import { checkOptionNames, type OptionNames } from '../../core/option-names';
import { TASK_OPTIONS, type TaskOptions } from '../../core/task-options';
import { pathOf, type FileName } from '../../files/file-name';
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

/**
 * Options for {@link update}.
 *
 * `level` and `frameSize` apply to compressed files, which do not record the settings they were
 * made with. If `timeField` is set, `since` and `until` use only that field.
 */
export interface UpdateOptions
  extends ValueOptions, Omit<FilterOptions, 'where'>, CompressionOptions, TaskOptions {
  /**
   * Counts the matches without changing any file.
   *
   * @defaultValue `false`
   */
  dryRun?: boolean | undefined;
  /**
   * Allows a filter that matches every record, or that searches for empty text.
   *
   * @defaultValue `false`
   */
  all?: boolean | undefined;
  /**
   * Allows a filter that `diagnose` warns about, such as one on a field that no record has.
   *
   * @defaultValue `false`
   */
  ignoreDoubts?: boolean | undefined;
  /**
   * Called for each warning that does not stop the change, such as that some records have no time.
   */
  onDoubt?: ((doubt: Doubt) => void) | undefined;
}

/** Options for {@link erase}. */
export interface EraseOptions extends UpdateOptions {
  /**
   * Removes the matches without leaving `{}`, which renumbers the later records. It cannot be used
   * on a rotated log.
   *
   * @defaultValue `false`
   */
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
 * Replaces each matching record with `{}`, in a file or a whole rotated log. This cannot be undone.
 *
 * Only files with a match are rewritten, and each changes completely or not at all. The time is
 * linear in those files, and one index is held in memory.
 *
 * @throws {@link IncompleteError} (`ERR_INCOMPLETE`) if a file may still hold a match. All other
 * files have been changed.
 * @throws `ERR_INVALID_ARGUMENT` if the filter matches every record and `all` is not set.
 * @example
 * ```js
 * import { copyFileSync } from 'node:fs';
 * import { erase } from 'cborseek/edit';
 *
 * copyFileSync('events.cbor', 'erased.cbor');
 * const { changed } = await erase('erased.cbor', { user: 320151 });
 * console.log(changed); // 1
 * ```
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
      'left out for a rotated log (it would renumber the records)',
      compact,
    );
  return revise(path, where, compact ? Native.Revising.Drop : Native.Revising.Erase, [], options);
}

/**
 * Sets, removes and renames fields in each matching record. Files are rewritten as by
 * {@link erase}, and other values keep their bytes.
 *
 * @throws {@link IncompleteError} (`ERR_INCOMPLETE`) if a file may still hold an unchanged match.
 * @throws `ERR_INVALID_ARGUMENT` if two changes overlap, or the filter matches every record and
 * `all` is not set.
 */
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
