// The types of a query's columns. They are those of the whole log, so that exports of its parts agree.
import { invalidArgument } from '../../core/arguments';
import { checkOptionNames } from '../../core/option-names';
import { CborseekError } from '../../core/errors';
import type { Parts } from '../../sources/part';
import type { ProfileNode, ProfileScope, Sort } from '../profile';
import { reportOn } from '../rounds';
import { plainly, type Settings } from '../spec';
import { storedProfileOf } from '../stored-profile';
import { lowerWhere } from '../where';
import { lowerType, schemaFor, type Schema } from './types';

/** Options for the calls that return or write typed columns. */
export interface ColumnOptions {
  /**
   * The types of some or all columns.
   *
   * @defaultValue Types are inferred from the whole log: from its stripes if it has them, and
   * otherwise by a scan.
   */
  schema?: Schema | undefined;
}

/** @internal */
export const MOST_COLUMNS = 2000;
/** A map with more keys than these has data for keys, and so does not make a struct. */
const SCOPE: ProfileScope = { columns: MOST_COLUMNS, members: 200, depth: 12 };
/** A path may go on into these in ways that a profile of whole records does not show. */
const HIDING: readonly Sort[] = ['array', 'tag', 'timeMap', 'repeated'];
/** Keys joined by dots, of which none could be a position. It is no pointer and no role. */
const RUN_OF_KEYS = /^(?![/$])(?:(?:^|\.)[^.\d-][^.]*)+$/;

/** @internal */
export function givenSchema(owner: string, options: ColumnOptions | undefined): Schema {
  checkOptionNames(owner, options, { schema: true });
  const { schema = {} } = options ?? {};
  if (lowerType(schema).kind !== 'struct')
    throw invalidArgument('schema', 'an object of names and types', schema);
  return schema;
}

/**
 * @internal Profiles all the matches. With `stored`, the profile of whole records comes from the
 * stripes, without a scan.
 */
export async function profileOf(
  records: Parts,
  settings: Settings,
  stored = false,
): Promise<ProfileNode> {
  const output = { name: 'profile', scope: SCOPE, stored } as const;
  return (await reportOn(records, { ...plainly(settings), output })).profile!;
}

const isDamage = (error: unknown): boolean =>
  error instanceof CborseekError && error.offset !== undefined;

/** Returns the paths of `select`, or else those of `omit`. */
const pathsOf = ({ columns, omitted }: Settings): readonly string[] =>
  columns?.map(([, path]) => path) ?? omitted;

const isComplete = (node: ProfileNode | undefined): boolean =>
  !node || (!node.isPartial && isComplete(node.elements) && node.members.every(isComplete));

/** The nodes on the way to a path, if the profile of whole records proves what it finds. An absent field has none. */
function wayTo(root: ProfileNode, path: string): ProfileNode[] | undefined {
  const way = [root];
  for (const step of path.split('.')) {
    const { isPartial, tallies, members } = way.at(-1)!;
    const mayHide =
      isPartial ||
      tallies.some(({ sort }) => HIDING.includes(sort)) ||
      members.some(({ key }) => typeof key !== 'string' || key.startsWith(`${step}.`));
    if (mayHide) return undefined;
    const node = members.find(({ key }) => key === step);
    if (!node) return [];
    way.push(node);
  }
  return isComplete(way.at(-1)) ? way : undefined;
}

/** The profile of the rows that `select` or `omit` makes of those records, unless only a scan can tell. */
function projected(root: ProfileNode, query: Settings): ProfileNode | undefined {
  const { columns } = query;
  const ways = pathsOf(query).map((path) => wayTo(root, path));
  if (!ways.every((way) => way !== undefined)) return undefined;
  if (columns) {
    const members = columns.flatMap(([key], k) =>
      ways[k]!.slice(-1).map((node) => ({ ...node, key })),
    );
    return { ...root, members };
  }
  for (const [parent, node] of ways.map((way) => way.slice(-2)))
    if (parent) parent.members = parent.members.filter((member) => member !== node);
  return root;
}

async function profileOfLog(records: Parts, query: Settings): Promise<ProfileNode> {
  const whole = { ...query, range: {}, shard: undefined, after: undefined, filter: lowerWhere({}) };
  const unprojected = { ...whole, columns: undefined, omitted: [] };
  const paths = pathsOf(query);
  const usesStored =
    paths.length === 0 ||
    (paths.every((path) => RUN_OF_KEYS.test(path)) && hasStoredProfile(records, unprojected));
  const stored = usesStored && projected(await profileOf(records, unprojected, true), query);
  return stored || profileOf(records, whole);
}

/**
 * Without a stored profile, scanning the selected fields is quicker than scanning whole records. A
 * remote scan fetches the same bytes either way.
 */
function hasStoredProfile(records: Parts, settings: Settings): boolean {
  return records.isRemote || storedProfileOf(records, plainly(settings), SCOPE) !== undefined;
}

/** Profiles the whole log, or only the matches if the log is damaged or has too many fields. */
async function observe(records: Parts, settings: Settings): Promise<ProfileNode> {
  try {
    const profile = await profileOfLog(records, settings);
    if (!profile.isPartial) return profile;
  } catch (error) {
    if (!isDamage(error)) throw error;
  }
  return profileOf(records, settings);
}

function isAllGiven({ columns }: Settings, given: Schema): boolean {
  const isGiven = (name: string): boolean =>
    Object.hasOwn(given, name) && !JSON.stringify(given[name]).includes('{');
  return columns?.every(([name]) => isGiven(name)) ?? false;
}

/** @internal Ends the range where the log ends now, so that a refresh adds no record that its types have not seen. */
export async function withFixedEnd(
  records: Parts,
  settings: Settings,
  given: Schema,
): Promise<Settings> {
  if (settings.shard || isAllGiven(settings, given)) return settings;
  await records.ready({ signal: settings.signal });
  try {
    const range = records.bounds(settings.range);
    return { ...settings, range: { ...range, end: Math.min(range.end, records.end) } };
  } catch (error) {
    // Damage hides the end, and the query meets it in its turn.
    if (isDamage(error)) return settings;
    throw error;
  }
}

/** @internal The type of every column, in their order. */
export async function inferSchema(
  records: Parts,
  settings: Settings,
  given: Schema,
): Promise<Schema> {
  const names = settings.columns?.map(([name]) => name);
  const stray = names && Object.keys(given).find((name) => !names.includes(name));
  if (stray !== undefined)
    throw invalidArgument(
      'each name in schema',
      `one that is selected: ${names!.join(', ')}`,
      stray,
    );
  if (names?.length === 0) throw invalidArgument('select', 'at least one column', names);
  const inOrder = (schema: Schema): Schema =>
    names ? Object.fromEntries(names.map((name) => [name, schema[name] ?? 'json'])) : schema;
  if (isAllGiven(settings, given)) return inOrder(given);

  await records.ready({ signal: settings.signal });
  const schema = inOrder(schemaFor(await observe(records, settings), given));
  return Object.keys(schema).length > 0 ? schema : { value: 'json' };
}
