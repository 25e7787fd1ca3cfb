// Finds the paths that records have, from a sample of them.
import { Raw } from '../codec/values';
import { flag } from '../core/arguments';
import { CborseekError } from '../core/errors';
import { checkOptionNames } from '../core/option-names';
import type { Collection } from '../sources/collection';
import type { Cursor } from './cursor';

const SAMPLED_RECORDS = 1000;
const SAMPLED_ELEMENTS = 20;
const MOST_FIELDS = 500;
const MOST_DEPTH = 12;
const LONGEST_EXAMPLE_BYTES = 1024;

/** For `fields`. */
export interface FieldsOptions {
  /** The positions to sample, as for `values`. */
  start?: number;
  end?: number;
  /** Gives each example as a `Raw`, with its stored bytes. */
  raw?: boolean;
}

/** One path in a sample of records. */
export interface Field {
  /** Dotted. Position 0 stands for the elements of an array. */
  path: string;
  /** A cursor's types, but `'time'` for a date, and such as `'tag 37'` for another tag. */
  types: string[];
  /** How many of the sampled records have it. */
  records: number;
  /** The first short value that is not null or a container. */
  example?: unknown;
}

/** What `fields` found. */
export interface FieldSurvey {
  /** How many records were looked at. */
  sampled: number;
  fields: Field[];
  /** Whether there are more fields than are listed. */
  moreFields: boolean;
}

/** @internal */
export function surveyRecords(
  log: Collection<unknown, Cursor>,
  options?: FieldsOptions,
): FieldSurvey {
  checkOptionNames('fields', options, { start: true, end: true, raw: true });
  const { start, end } = log.bounds(options);
  const length =
    (end <= start || (end !== Infinity && log.cursor(end - 1)) ? end : log.end) - start;
  return surveyFields(sampleOf(log, start, length), flag('raw', options?.raw));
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
  const fields = new Map<string, Field>();
  const inRecord = new Set<Field>();
  let [sampled, moreFields] = [0, false];

  function note(path: string, value: Cursor): boolean {
    if (!fields.has(path) && fields.size === MOST_FIELDS) return !(moreFields = true);
    const field = fields.get(path) ?? { path, types: [], records: 0 };
    fields.set(path, field);
    inRecord.add(field);
    const type = typeOf(value);
    if (!field.types.includes(type)) field.types.push(type);
    const telling = !['map', 'array', 'null', 'undefined'].includes(type);
    if (telling && field.example === undefined && value.byteLength <= LONGEST_EXAMPLE_BYTES)
      field.example = raw ? new Raw(value.raw()) : decodedIfSound(value);
    return true;
  }

  function walk(value: Cursor, steps: string[]): boolean {
    const { type } = value;
    const container = type === 'map' || type === 'array';
    if ((steps.length > 0 || !container) && !note(steps.join('.'), value)) return false;
    if (!container || steps.length === MOST_DEPTH) return true;
    for (const [key, child] of value.entries<string | number>()) {
      if (!walk(child, [...steps, type === 'map' ? String(key) : '0'])) break;
      if (type === 'array' && key === SAMPLED_ELEMENTS - 1) break;
    }
    return true;
  }

  for (const record of records) {
    sampled++;
    walk(record, []);
    for (const field of inRecord) field.records++;
    inRecord.clear();
  }
  return { sampled, fields: [...fields.values()], moreFields };
}

function decodedIfSound(value: Cursor): unknown {
  try {
    return value.value();
  } catch (error) {
    if (error instanceof CborseekError && error.code !== 'ERR_FILE_CHANGED') return undefined;
    throw error;
  }
}

function typeOf({ type, tag }: Cursor): string {
  if (type !== 'tag') return type;
  return tag === 0 || tag === 1 ? 'time' : `tag ${tag}`;
}
