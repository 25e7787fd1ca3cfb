// The answers about fields: which there are, their commonest values, and the patterns of messages.
import { CborseekError, Dataset, type FieldSurvey } from '../..';
import type { Asking } from './choice';
import { jsonLinesOf, jsonOf, withRows } from './json';
import type { Field, Patterns, Question, Values } from './protocol';

/** It bounds the server's memory, where a field is an id. */
const MOST_GROUPS = 500_000;
const SHOWN_VALUES = 8;
const SHOWN_PATTERNS = 300;
const SAMPLED_RECORDS = 1000;
const FEW_VALUES = 12;
/** Only the first fields can be shown open, so only they are looked at. */
const JUDGED_FIELDS = 30;

async function surveyOf({ input, log, reading }: Asking): Promise<FieldSurvey[]> {
  if (input instanceof Dataset) return [input.fields({ raw: true })];
  const surveys: FieldSurvey[] = [];
  const last = log.query({ ...reading, reverse: true, limit: SAMPLED_RECORDS });
  for await (const { bytes } of last.encoded())
    surveys.push(withRows(bytes, (rows) => rows.fields({ raw: true })));
  return surveys;
}

export async function fields(_: Question<'fields'>, asking: Asking): Promise<Field[]> {
  const all = new Map<string, string[]>();
  for (const { path, types } of (await surveyOf(asking)).flatMap((survey) => survey.fields))
    all.set(path, [...new Set([...(all.get(path) ?? []), ...types])]);
  const isInArray = (path: string): boolean =>
    [...path.matchAll(/\.0(?=\.|$)/g)].some(({ index }) =>
      all.get(path.slice(0, index))?.includes('array'),
    );
  const listed = [...all].filter(
    ([path, types]) => path && String(types) !== 'map' && !isInArray(path),
  );

  const judged = listed.slice(0, JUDGED_FIELDS);
  const metrics = Object.fromEntries(judged.map(([path], k) => [`field ${k}`, { distinct: path }]));
  const { input, log, reading } = asking;
  const sample = { ...reading, start: Math.max(input.start, input.end - SAMPLED_RECORDS) };
  // Damage there is reported by the panels that meet it.
  const [counts = {}] = await log
    .query(sample)
    .aggregate({ fields: { all: 'count', ...metrics } })
    .catch(() => []);
  // The sample is of the last log, and a field with one value there may tell the logs apart.
  const least = input.logs().length > 1 ? 1 : 2;
  return listed.map(([path, types], k) => {
    const distinct = Number((counts as Record<string, unknown>)[`field ${k}`]);
    return {
      path,
      types,
      hasFewValues: distinct >= least && distinct <= FEW_VALUES && !types.includes('array'),
    };
  });
}

/** Nothing if the field has too many different values to count. */
export async function commonest(
  path: string,
  { log, spec }: Asking,
  limit: number,
): Promise<Values['values'] | undefined> {
  const by = [{ path, as: 'value' }];
  try {
    const groups = await log
      .query(spec)
      .aggregateEncoded({ by, orderBy: { count: 'desc' }, limit, maxGroups: MOST_GROUPS });
    return withRows(groups, (rows) =>
      Array.from(rows.cursors(), (row) => {
        const value = row.get('value');
        return {
          json: value && jsonOf(value),
          count: row.get('count')!.value(),
        };
      }),
    );
  } catch (error) {
    if (error instanceof CborseekError && error.option === 'maxGroups') return undefined;
    throw error;
  }
}

export async function values({ path }: Question<'values'>, asking: Asking): Promise<Values> {
  const found = await commonest(path, asking, SHOWN_VALUES);
  return found ? { values: found } : { values: [], moreThan: MOST_GROUPS };
}

/** A pattern is new if no record that matches has it before the window. */
export async function patterns(_: Question<'patterns'>, { log, spec }: Asking): Promise<Patterns> {
  const by = [{ path: '$message', pattern: true, as: 'pattern' }];
  const grouping = { by, maxGroups: MOST_GROUPS };
  const [within, before] = await Promise.all([
    log.query(spec).aggregateEncoded({
      ...grouping,
      fields: { count: 'count', first: { first: '$time' } },
      orderBy: { count: 'desc' },
    }),
    spec.since &&
      log.query({ ...spec, since: undefined, until: spec.since }).aggregateEncoded(grouping),
  ]);
  const parsed = (groups: Uint8Array): Patterns['patterns'] =>
    jsonLinesOf(groups)
      .map((line) => JSON.parse(line) as Patterns['patterns'][number])
      .filter(({ pattern }) => pattern !== undefined);
  const old = before ? new Set(parsed(before).map(({ pattern }) => pattern)) : undefined;
  const all = parsed(within)
    .map((one) => ({ ...one, isNew: old !== undefined && !old.has(one.pattern) }))
    .sort((a, b) => Number(b.isNew) - Number(a.isNew));
  return { patterns: all.slice(0, SHOWN_PATTERNS), hasMore: all.length > SHOWN_PATTERNS };
}
