import { encode } from '../codec/encode';
import { oneOf } from '../core/arguments';
import { CborseekError } from '../core/errors';
import { core, register } from '../core/addon';
import type { Parts } from '../sources/part';
import { pathOf, storedForms, timeUnitOf, withKeys, type TimeUnit } from './operands';

/** What `bisect` takes. */
export interface BisectOptions {
  /** `'asc'` by default. */
  order?: 'asc' | 'desc';
  /** What numbers count if the value is a `Date`. `'ms'` by default. */
  timeUnit?: TimeUnit;
  /** The positions to search, as for `values`. */
  start?: number;
  end?: number;
}

/** @internal */
export function bisect(
  records: Parts,
  path: string,
  value: unknown,
  options: BisectOptions = {},
): number {
  withKeys('bisect', options, ['order', 'timeUnit', 'start', 'end']);
  const order = oneOf('order', options.order ?? 'asc', ['asc', 'desc']);
  const targets = encode(storedForms('the value', value, timeUnitOf(options.timeUnit)));
  const bisection = core.createBisection(pathOf('path', path), targets, order === 'desc');
  const bounds = records.bounds(options);
  const end = Math.min(bounds.end, records.end);

  const probe = (position: number): Native.Side => {
    const cursor = records.locateCursor(position)!;
    core.probe(cursor.load(), bisection, position);
    const side: Native.Side = register(Native.Register.A);
    if (side !== Native.Side.OutOfOrder) return side;
    throw new CborseekError(
      'ERR_NOT_SORTED',
      `the records are not in ${order}ending order of ${JSON.stringify(path)}, as position ${position} shows; ` +
        'give the right `order`, or filter with `where`',
      { file: cursor.handle.file, offset: cursor.offset },
    );
  };
  /** The first record with a value, from one position towards another. */
  const seek = (from: number, to: number): [number, Native.Side] | undefined => {
    for (let position = from; position !== to; position += Math.sign(to - from)) {
      const side = probe(position);
      if (side !== Native.Side.NoValue) return [position, side];
    }
    return undefined;
  };

  if (bounds.start >= end) return end;
  const first = seek(bounds.start, end);
  if (!first) {
    throw new CborseekError(
      'ERR_PATH_ABSENT',
      `no record has a field ${JSON.stringify(path)} that compares with the value`,
    );
  }
  // Both ends are probed whatever the value, since they show an order that is the wrong way round.
  const last = seek(end - 1, first[0]) ?? first;
  if (first[1] === Native.Side.AtOrPast) return first[0];
  if (last[1] === Native.Side.Before) return end;

  // No record in [high, answer) has a value.
  let [low, high, answer] = [first[0] + 1, last[0], last[0]];
  while (low < high) {
    const middle = low + Math.floor((high - low) / 2);
    const found = seek(middle, high);
    if (found?.[1] === Native.Side.Before) low = found[0] + 1;
    else [high, answer] = [middle, found?.[0] ?? answer];
  }
  return answer;
}
