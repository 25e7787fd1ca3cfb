// What the core is asked, as one CBOR map that native/query/run/request.cpp reads by its keys, and what it
// reports of a run.
import { encode } from '../codec/encode';
import type { ProfileNode, ProfileScope } from './profile';
import { FIELD_OPTIONS, roleOf, type ValueRules } from './rules';
import { NO_LIMIT, type Settings } from './spec';

/** @internal One row for each group. */
export interface GroupsOutput {
  name: 'groups';
  /** A bucket's `width` is 0 if numbers are times too. */
  keys: {
    name: string;
    path: string;
    bucket?: { width: number; seconds: number };
    calendar?: string;
    pattern?: boolean;
  }[];
  /** The times between which empty buckets get a row. Each is that of the records by default. */
  filled?: Settings['window'];
  metrics: { name: string; measure: Measure; path?: string; q?: number }[];
  /** A column counts the keys, and then the metrics. */
  orderBy: { column: number; descending: boolean }[];
  limit: number;
  maxGroups: number;
  /** The numbers that exact quantiles may keep. */
  mostKept: number;
}

/** @internal */
export type Measure =
  | 'records'
  | 'count'
  | 'sum'
  | 'min'
  | 'max'
  | 'mean'
  | 'distinct'
  | 'quantile'
  | 'roughQuantile'
  | 'first'
  | 'last';

/** @internal native/formats/print/record_writer.hpp describes them. */
export interface PrintSettings {
  format: string;
  columns: readonly string[];
  flattens: boolean;
  replace: boolean;
  escapeFormulas: boolean;
  colors: boolean;
  highlight: string;
  rules: ValueRules;
}

/** @internal native/formats/arrow/column.hpp describes it. */
export interface LoweredType {
  readonly name: string;
  readonly kind:
    | 'boolean'
    | 'signed'
    | 'unsigned'
    | 'float'
    | 'timestamp'
    | 'decimal'
    | 'text'
    | 'bytes'
    | 'json'
    | 'list'
    | 'struct';
  readonly width: number;
  readonly scale: number;
  readonly children: readonly LoweredType[];
}

/** @internal What becomes of the matches. native/outputs/outputs.cpp makes the sink of each. */
export type Output =
  /** CBOR that stands alone. With `timePath`, each comes after its time, as native/query/sinks/row_sink.hpp describes. */
  | { name: 'rows'; timePath?: string }
  | GroupsOutput
  /** A batch of columns in each row. */
  | { name: 'columns'; type: LoweredType }
  /** A printed record in each row. */
  | ({ name: 'text' } & PrintSettings)
  // The rest give no rows, but a report.
  | { name: 'header' }
  | { name: 'profile'; scope: ProfileScope; stored?: boolean }
  | { name: 'nothing' };

/** @internal What a run has found beside its rows. */
export interface Report {
  /** How many records it got past in each way. native/query/watch.hpp describes them. */
  byLayout: number;
  byLanes: number;
  bySkipping: number;
  bySearch: number;
  bySummaries: number;
  byColumns: number;
  hasMatch: boolean;
  hasRepeats: boolean;
  /** If it was watched: a member for each path of the filter, and for each that was read of the matches. */
  tested?: ProfileNode;
  read?: ProfileNode;
  /** Set for the `'profile'` and `'header'` outputs. */
  rows?: number;
  profile?: ProfileNode;
  columns?: string[];
  /** Set for the `'columns'` output: the value that did not fit its column. */
  misfit?: { path: Uint8Array; position: number };
  /** Set for the `'text'` output. */
  losses?: { replacedStrings: number; omittedFields: string[] };
}

const MOST_KEY_BYTES = 2 ** 30;
const GRAIN = 2 ** 20;
/** Each thread may hold a chunk's worth of rows, so many threads take smaller chunks. */
const ROW_BYTES_AT_ONCE = 4 * GRAIN;

/** @internal Whether an output gives rows while it reads. */
export function streams({ name }: Output): boolean {
  return name === 'rows' || name === 'columns' || name === 'text';
}

function grainOf({ output, columns, threads }: Settings): number {
  if (!streams(output)) return GRAIN;
  // Each batch of columns costs its consumer the same, however few rows it has.
  const scale = output.name === 'columns' && columns ? 3 : 1;
  return scale * Math.max(GRAIN / 4, Math.min(GRAIN, Math.floor(ROW_BYTES_AT_ONCE / threads)));
}

/** @internal The fields that options name for the roles in a filter. A misspelt one would leave the usual names to stand in. */
export function namedFieldsOf({ filter, rules }: Settings): string[] {
  return [...filter.uses.keys()].flatMap((path) => {
    const role = roleOf(path);
    return (role === path && rules[FIELD_OPTIONS[role]]) || [];
  });
}

/** @internal */
export function encodeRequest(settings: Settings): Uint8Array {
  const { threads, columns, order, latestBy, limit, output } = settings;
  const keys = order.map(([path, descending]) => ({ path, descending }));
  // The latest records are found in file order, so only a sort can turn them round.
  const turnsRound =
    latestBy !== undefined && settings.range.reverse && (streams(output) || limit !== NO_LIMIT);
  return encode({
    reverse: settings.range.reverse,
    threads,
    grain: settings.grain ?? grainOf(settings),
    testsAll: settings.testsAll,
    missingAsNull: settings.missingAsNull,
    columns: columns?.map(([name, path]) => ({ name, path })),
    omitted: columns || output.name === 'groups' ? [] : settings.omitted,
    latest: latestBy === undefined ? undefined : { path: latestBy, mostBytes: MOST_KEY_BYTES },
    order: keys.length > 0 || turnsRound ? { keys, mostBytes: MOST_KEY_BYTES } : undefined,
    limit: limit === NO_LIMIT ? undefined : limit,
    watch: settings.watcher && {
      spelled: settings.watcher.spelledPaths(settings),
      alsoTested: namedFieldsOf(settings),
    },
    output,
    // These entries come last because they can be long, and the core finds a key by skipping those
    // before it.
    rules: settings.rules,
    filter: settings.filter.nodes,
  });
}
