// The answers that are records: a page of the list, and one whole record.
import { pageByTime, parseTime, type Cursor, type EncodedRows, type Query, type Time } from '../..';
import { describe, UsageError, withKnownNames } from '../messages';
import { pointerTo } from '../query/pointer';
import { shownName } from '../remote';
import type { Asking } from './choice';
import { jsonLinesOf, jsonOf, withRows } from './json';
import type { Leaf, Place, Question, Row, Rows } from './protocol';

const PAGE_ROWS = 100;
const PREVIEW_CHARACTERS = 400;
/** Past so many, a map is shown as one value. */
const MOST_LEAVES = 500;
const ROLES = { time: '$time', level: '$level', message: '$message' };

const nameOf = (log: { name: string }): string => withKnownNames(shownName(log.name));
/** A copy, since a slice would keep all of a long text alive. */
const preview = (text: string): string =>
  Buffer.from(text.slice(0, PREVIEW_CHARACTERS)).toString() +
  (text.length > PREVIEW_CHARACTERS ? '…' : '');

function linesOf(query: Query<unknown>): string[] {
  return [...query.encoded()].flatMap(({ bytes }) => jsonLinesOf(bytes));
}

function rowsIn({ bytes, positions }: EncodedRows, { input, reading }: Asking): Row[] {
  const logs = input.logs();
  return withRows(bytes, (records) => {
    const others = linesOf(records.query({ ...reading, omit: Object.values(ROLES) }));
    return linesOf(records.query({ ...reading, select: ROLES })).map((line, k) => {
      const { time, level, message } = JSON.parse(line) as Partial<Record<string, string>>;
      const log = logs.find(({ end }) => positions[k]! < end)!;
      return {
        log: nameOf(log),
        index: positions[k]! - log.start,
        // A year past 9999 is printed as a tag.
        time: typeof time === 'string' ? time : undefined,
        level,
        message: message && preview(message),
        fields: preview(others[k]!),
      };
    });
  });
}

/** Nothing if the record has been erased, or its log has lost segments. */
async function recordAt(place: Place, asking: Asking): Promise<EncodedRows | undefined> {
  const log = asking.input.logs().find((one) => nameOf(one) === place.log);
  if (!log || !(place.index >= 0 && place.index < log.end - log.start)) return undefined;
  const start = log.start + place.index;
  for await (const rows of asking.log.query({ start, end: start + 1 }).encoded())
    if (rowsIn(rows, asking)[0]!.time === place.time) return rows;
  return undefined;
}

async function startOf(
  { after, at }: Question<'rows'>,
  asking: Asking,
): Promise<number | Time | undefined> {
  const position = after && (await recordAt(after, asking))?.positions[0];
  const time = after?.time ?? at;
  return position ?? (time ? parseTime(time) : undefined);
}

export async function rows(question: Question<'rows'>, asking: Asking): Promise<Rows> {
  const found: Row[] = [];
  try {
    const from = await startOf(question, asking);
    const reverse = question.towards === 'older';
    const options = { ...asking.spec, from, reverse, limit: PAGE_ROWS };
    for await (const some of pageByTime(asking.log, options)) found.push(...rowsIn(some, asking));
    return { rows: found, hasMore: found.length === PAGE_ROWS };
  } catch (error) {
    if (found.length === 0) throw error;
    return { rows: found, hasMore: false, error: describe(error) };
  }
}

function fieldPathOf(keys: string[]): string {
  return keys.every((key) => /^[\p{L}_@][\p{L}\d_@-]*$/u.test(key))
    ? keys.join('.')
    : pointerTo(keys);
}

function addLeaves(value: Cursor, keys: string[], leaves: Leaf[]): void {
  const fits = value.type === 'map' && leaves.length + keys.length + value.length! <= MOST_LEAVES;
  const entries = fits ? [...value.entries()] : [];
  if (entries.length === 0 || entries.some(([key]) => typeof key !== 'string'))
    leaves.push({ path: fieldPathOf(keys), json: jsonOf(value) });
  else for (const [key, child] of entries) addLeaves(child, [...keys, key as string], leaves);
}

export async function record({ place }: Question<'record'>, asking: Asking): Promise<Leaf[]> {
  const found = await recordAt(place, asking);
  if (!found) throw new UsageError('this record has been erased or deleted since it was listed');
  const leaves: Leaf[] = [];
  withRows(found.bytes, (records) => addLeaves(records.cursor(0)!, [], leaves));
  return leaves;
}
