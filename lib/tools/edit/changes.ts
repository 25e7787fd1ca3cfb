import { isPlainObject } from '../../codec/shapes';
import { invalidArgument, refuse } from '../../core/arguments';
import { CborseekError } from '../../core/errors';
import { fieldPath, withKeys } from '../../query/operands';
import { roleOf } from '../../query/rules';
import { encodeValue, type ValueOptions } from './options';

/**
 * The changes that {@link update} makes to each match. No path may equal another path or lie within
 * one.
 */
export interface Changes {
  /** Sets each path to its value, and creates any missing maps on the way. */
  $set?: Readonly<Record<string, unknown>>;
  /** Removes each path, also from every map in an array. A removed array element becomes `null`. */
  $unset?: readonly string[];
  /** Moves the value at each path to the new path given for it. */
  $rename?: Readonly<Record<string, string>>;
}

/**
 * @internal Checks the changes and converts them to edits. No two edits touch the same field, so
 * applying them twice is harmless.
 */
export function lowerChanges(changes: Changes, options: ValueOptions): Native.FieldEdit[] {
  const {
    $set = {},
    $unset = [],
    $rename = {},
  } = withKeys('an update', changes, ['$set', '$unset', '$rename']);
  if (!isPlainObject($set)) throw invalidArgument('$set', 'an object of paths and values', $set);
  if (!Array.isArray($unset)) throw invalidArgument('$unset', 'an array of paths', $unset);
  if (!isPlainObject($rename)) throw invalidArgument('$rename', 'an object of paths', $rename);
  const edits: Native.FieldEdit[] = [
    ...Object.entries($rename).map(([path, to]) => ({
      path,
      to: fieldPath(`$rename of ${path}`, to),
    })),
    ...Array.from(new Set($unset), (path) => ({ path: fieldPath('each of $unset', path) })),
    ...Object.entries($set).map(([path, value]) => {
      if (value === undefined)
        throw invalidArgument(`$set of ${path}`, 'a value; $unset removes a field', value);
      return { path, value: encodeValue(value, options) };
    }),
  ];
  if (edits.length === 0)
    throw invalidArgument('an update', 'at least one of $set, $unset and $rename', changes);
  const paths = edits.flatMap((edit) => ('to' in edit ? [edit.path, edit.to] : [edit.path]));
  const special = paths.find(roleOf);
  if (special !== undefined)
    refuse(`an update cannot change ${special}, which has another name in each log`, {
      remedy: `name the field, or write /${special} for a key of that name`,
    });
  refuseOverlaps(paths);
  return edits;
}

function refuseOverlaps(paths: string[]): void {
  const dotted = (path: string): string =>
    path.startsWith('/')
      ? path.slice(1).replaceAll('/', '.').replaceAll('~1', '/').replaceAll('~0', '~')
      : path;
  const sorted = paths
    .map((path) => ({ path, prefix: `${dotted(path)}.` }))
    .sort((a, b) => (a.prefix < b.prefix ? -1 : 1));
  sorted.forEach(({ path, prefix }, k) => {
    const next = sorted[k + 1];
    if (!next?.prefix.startsWith(prefix)) return;
    const reason = `an update cannot change both ${JSON.stringify(path)} and ${JSON.stringify(next.path)}, because they overlap; use two updates`;
    throw new CborseekError('ERR_INVALID_ARGUMENT', reason);
  });
}
