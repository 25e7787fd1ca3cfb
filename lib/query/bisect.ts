import { encode } from '../codec/encode';
import { oneOf } from '../core/arguments';
import { CborseekError } from '../core/errors';
import { core, register } from '../core/addon';
import { loadPart, type Parts } from '../sources/part';
import { fieldPath, pointerTo, settled, typeOfOperand, withKeys } from './operands';
import { Query } from './query';
import {
  lowerRules,
  READING_OPTIONS,
  readingOptionsOf,
  roleOf,
  type ReadingOptions,
} from './rules';
import { settingsOf } from './spec';
import { boundOf } from './text/bounds';

/** Options for a log's `bisect` method. */
export interface BisectOptions extends ReadingOptions {
  /**
   * The order in which the records are sorted by the field.
   *
   * @defaultValue `'asc'`
   */
  order?: 'asc' | 'desc' | undefined;
  /**
   * The first position to search.
   *
   * @defaultValue The start of the log.
   */
  start?: number | undefined;
  /**
   * The position just after the last one to search.
   *
   * @defaultValue The end of the log.
   */
  end?: number | undefined;
}

/**
 * How many records out of order are tolerated. Writers take a timestamp before their turn to write,
 * so logs are only roughly sorted.
 */
const DISORDER = 1024;

/** @internal What the probes found, and the records before it that may yet be at or past the value. */
export interface Bisected {
  answer: number;
  earlier?: Query;
  isAtOrPast?: (position: number) => boolean;
}

/** @internal */
export function bisect(
  records: Parts,
  path: string,
  value: unknown,
  options?: BisectOptions,
): number {
  const { answer, earlier, isAtOrPast } = probeFor(records, path, value, options);
  for (const [position] of earlier?.entries() ?? []) if (isAtOrPast!(position)) return position;
  return answer;
}

/** @internal */
export function probeFor(
  records: Parts,
  path: string,
  value: unknown,
  options: BisectOptions = {},
): Bisected {
  withKeys('bisect', options, ['order', 'start', 'end', ...Object.keys(READING_OPTIONS)]);
  const order = oneOf('order', options.order ?? 'asc', ['asc', 'desc']);
  const role = roleOf(fieldPath('path', path));
  if (role === '$time') value = boundOf('the value', value, options);
  typeOfOperand('the value', value);
  const rules = encode(lowerRules(options));
  const bounds = records.bounds(options);
  const { start } = bounds;
  const end = Math.min(bounds.end, records.end);
  if (start >= end) return { answer: end };

  const summary = core.summaryOf(loadPart(records.firstPart(bounds)!), path, rules);
  // A short log that runs the other way is more likely a wrong `order` than disorder.
  const usual = Math.min(DISORDER, Math.max(Math.floor((end - start) / 4), 4));
  // Summaries find the answer in any disorder. A field that is not named for one may still run the other way.
  const slack = [usual, Math.max(end - start - 2, usual), end][summary]!;
  const bisection = core.createBisection(
    path,
    encode(settled(value)),
    rules,
    order === 'desc',
    slack,
  );
  const probe = (position: number): Native.Side => {
    const cursor = records.locateCursor(position)!;
    core.probe(cursor.load(), bisection, position);
    const side: Native.Side = register(Native.Register.A);
    if (side !== Native.Side.OutOfOrder) return side;
    throw new CborseekError(
      'ERR_NOT_SORTED',
      `the records are not in ${order}ending order of ${JSON.stringify(path)}, as position ${position} shows`,
      {
        file: cursor.handle.file,
        offset: cursor.offset,
        option: 'order',
        remedy: 'give the right `order`, or filter with `where`',
      },
    );
  };

  const edge = findEdge(probe, start, end);
  if (!edge) {
    throw new CborseekError(
      'ERR_PATH_ABSENT',
      `no record has a field ${JSON.stringify(path)} that compares with the value`,
    );
  }
  // An earlier record that is at or past the value is out of order with the last that is before it.
  const key = path.startsWith('$') && !role ? pointerTo(path.split('.')) : path;
  const earlier = settingsOf({
    where: { [key]: { [order === 'asc' ? '$gte' : '$lte']: value } },
    select: [],
    start: summary !== Native.Summary.None ? start : Math.max(edge.before - DISORDER, start),
    end: edge.answer,
    ...readingOptionsOf(options),
  });
  return {
    answer: edge.answer,
    earlier: new Query(records, earlier),
    isAtOrPast: (position) => probe(position) === Native.Side.AtOrPast,
  };
}

/**
 * Returns a position at or past the value (or `end`), and the last position before the value.
 * Returns `undefined` if no record has the field.
 */
function findEdge(
  probe: (position: number) => Native.Side,
  start: number,
  end: number,
): { before: number; answer: number } | undefined {
  /** The first record with a value, from one position towards another. */
  const seek = (from: number, to: number): [number, Native.Side] | undefined => {
    for (let position = from; position !== to; position += Math.sign(to - from)) {
      const side = probe(position);
      if (side !== Native.Side.NoValue) return [position, side];
    }
    return undefined;
  };

  const first = seek(start, end);
  if (!first) return undefined;
  // Both ends are probed whatever the value, since they show an order that is the wrong way round.
  const last = seek(end - 1, first[0]) ?? first;
  if (first[1] === Native.Side.AtOrPast) return { before: first[0], answer: first[0] };
  if (last[1] === Native.Side.Before) return { before: last[0], answer: end };

  // No record in [high, answer) has a value.
  let [low, high, answer] = [first[0] + 1, last[0], last[0]];
  while (low < high) {
    const middle = low + Math.floor((high - low) / 2);
    const found = seek(middle, high);
    if (found?.[1] === Native.Side.Before) low = found[0] + 1;
    else [high, answer] = [middle, found?.[0] ?? answer];
  }
  return { before: low - 1, answer };
}
