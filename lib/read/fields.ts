// Finds the paths that records have, from their stripes or from a sample of them.
import { decode, decodeWith } from '../codec/decode';
import { encode } from '../codec/encode';
import { Raw } from '../codec/values';
import { Tag } from '../codec/wire';
import { core } from '../core/addon';
import { flag } from '../core/arguments';
import { checkOptionNames } from '../core/option-names';
import { decodedIfSound, type ProfileNode, type ProfileScope, type Tally } from '../query/profile';
import { reportOnSync } from '../query/rounds';
import { settingsOf } from '../query/spec';
import { storedProfileOf } from '../query/stored-profile';
import type { Collection } from '../sources/collection';
import type { Handle } from '../sources/handle';
import type { Parts } from '../sources/part';
import type { Cursor } from './cursor';
import { CURSOR_TYPES } from './cursor-type';

const SAMPLED_RECORDS = 1000;
const MOST_FIELDS = 500;
/**
 * One path more than are listed shows that there are more. A stored profile serves no scope with fewer
 * elements than its own.
 */
const SCOPE: ProfileScope = { paths: MOST_FIELDS + 1, depth: 12, elements: 64, exampleBytes: 1024 };

/** The options of `fields`. */
export interface FieldsOptions {
  /**
   * The first position to survey. A negative position counts from the end.
   *
   * @defaultValue The position of the first record.
   */
  start?: number | undefined;
  /**
   * The position after the last one to survey. A negative position counts from the end.
   *
   * @defaultValue The position after the last record.
   */
  end?: number | undefined;
  /**
   * Returns each example as a {@link Raw} that holds its stored bytes.
   *
   * @defaultValue `false`
   */
  raw?: boolean | undefined;
}

/** Describes one path that `fields` found. */
export interface Field {
  /** The dotted path. The step `0` stands for all the elements of an array. */
  path: string;
  /**
   * The types found at the path, named as in {@link CursorType}. A date is `'time'`, and any other
   * tag is named by its number, such as `'tag 37'`.
   */
  types: string[];
  /** The number of surveyed records that have the path. */
  records: number;
  /** The first short value found at the path that is not null, an array or a map. */
  example?: unknown;
}

/** The result of `fields`. */
export interface FieldSurvey {
  /**
   * The number of records surveyed. It is all of them if the log has stripes, and otherwise up to
   * 1,000.
   */
  sampled: number;
  /** Up to 500 paths, in the order in which they were first seen. */
  fields: Field[];
  /** Whether there are more fields than are listed. */
  moreFields: boolean;
}

/** @internal */
export function surveyRecords(
  log: Collection<unknown, Cursor> & Parts,
  options?: FieldsOptions,
): FieldSurvey {
  checkOptionNames('fields', options, { start: true, end: true, raw: true });
  const { start, end } = log.bounds(options);
  const length =
    (end <= start || (end !== Infinity && log.cursor(end - 1)) ? end : log.end) - start;
  const raw = flag('raw', options?.raw);
  const stored =
    length > SAMPLED_RECORDS &&
    storedProfileOf(log, settingsOf({ start, end: start + length }), SCOPE);
  if (!stored) return surveyFields(sampleOf(log, start, length), raw);
  return surveyOf(reportOnSync(log, stored).profile!, log.cursor(start)!.handle, raw);
}

function* sampleOf(
  log: Collection<unknown, Cursor>,
  start: number,
  length: number,
): Generator<Cursor, void> {
  const count = Math.min(length, SAMPLED_RECORDS);
  // The golden ratio keeps the sample out of step with any cycle in the records.
  const jitter = (i: number): number => (count < length ? (i * 0.618034) % 1 : 0);
  for (let i = 0; i < count; i++)
    yield log.cursor(start + Math.floor(((i + jitter(i)) * length) / count))!;
}

/** @internal */
export function surveyFields(records: Iterable<Cursor>, raw: boolean): FieldSurvey {
  const profile = core.createProfile(encode(SCOPE));
  let handle: Handle | undefined;
  for (const record of records) {
    core.addToProfile(record.load(), profile);
    handle = record.handle;
  }
  return surveyOf(decode<ProfileNode>(new Uint8Array(core.readProfile(profile))), handle, raw);
}

function surveyOf(root: ProfileNode, handle: Handle | undefined, raw: boolean): FieldSurvey {
  const read = (bytes: Uint8Array): unknown => (raw ? new Raw(bytes) : decodeWith(bytes, handle!));

  const fields = new Map<string, Field>();
  for (const [path, { tallies, records }] of pathsIn(root)) {
    // A key with a dot has the same path as a nested one.
    const field = fields.get(path) ?? { path, types: [], records: 0 };
    fields.set(path, field);
    field.types = [...new Set([...field.types, ...tallies.map(typeOf)])];
    field.records = Math.min(field.records + records, root.records);
    for (const { sort, example } of tallies)
      if (sort !== 'null' && example) field.example ??= decodedIfSound(example, read);
  }
  const listed = [...fields.values()].slice(0, MOST_FIELDS);
  return { sampled: root.records, fields: listed, moreFields: fields.size > MOST_FIELDS };
}

/** In the order in which they were first seen. The record itself has one only if it is no container. */
function pathsIn(root: ProfileNode): [string, ProfileNode][] {
  const within = (steps: string[], node: ProfileNode): [string, ProfileNode][] => {
    const { members, elements, tallies } = node;
    const children = members.map((member): [string, ProfileNode] => [nameOf(member), member]);
    // A set has no positions.
    if (elements && tallies.some(({ sort, tag }) => sort === 'array' && tag !== Tag.Set))
      children.push(['0', elements]);
    return children.flatMap(([step, child]) => [
      [[...steps, step].join('.'), child],
      ...within([...steps, step], child),
    ]);
  };
  const tallies = root.tallies.filter((tally) => !['map', 'array'].includes(typeOf(tally)));
  const records = tallies.reduce((sum, { count }) => sum + count, 0);
  const paths = within([], root).sort(([, a], [, b]) => a.step - b.step);
  return records > 0 ? [['', { ...root, tallies, records }], ...paths] : paths;
}

function nameOf({ key }: ProfileNode): string {
  return typeof key === 'string' ? key : String(decodedIfSound(key));
}

function typeOf({ type, tag }: Tally): string {
  if (CURSOR_TYPES[type] !== 'tag') return CURSOR_TYPES[type];
  return tag === 0 || tag === 1 ? 'time' : `tag ${tag}`;
}
