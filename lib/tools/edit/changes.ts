import { isPlainObject } from '../../codec/shapes';
import { invalidArgument, refuse } from '../../core/arguments';
import { CborseekError } from '../../core/errors';
import { pathOf, withKeys } from '../../query/operands';
import { roleOf } from '../../query/rules';
import { encodeValue, type ValueOptions } from './options';

/** What `update` does to each match. No path may be another, or lie within it. */
export interface Changes {
  /** Paths with their new values. Maps that are missing on the way are made. */
  $set?: Readonly<Record<string, unknown>>;
  /** Paths to remove, also from each map in an array. An array's element becomes `null`. */
  $unset?: readonly string[];
  /** Paths with the paths that their values move to. */
  $rename?: Readonly<Record<string, string>>;
}

/** @internal Since no two touch the same field, applying them twice gives what once does. */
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
      to: pathOf(`$rename of ${path}`, to),
    })),
    ...Array.from(new Set($unset), (path) => ({ path: pathOf('each of $unset', path) })),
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
    const reason = `an update cannot change both ${JSON.stringify(path)} and ${JSON.stringify(next.path)}; use two`;
    throw new CborseekError('ERR_INVALID_ARGUMENT', reason);
  });
}
