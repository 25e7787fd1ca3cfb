import type { Bounds } from '../sources/collection';
import type { Parts } from '../sources/part';

/** Up to this many records are all looked at. */
const WHOLE = 50_000;
const [WINDOWS, WINDOW] = [32, 512];
/** The start of each file is sampled too, of up to so many files. */
const FILES = 128;

/** @internal Whether a sample would be all of a range. */
export function isWhole(records: Parts, { start, end }: Bounds): boolean {
  return end - start <= WHOLE || !records.holds(start + WHOLE);
}

/** @internal The first records of a range that is not whole. */
export function startOf({ start }: Bounds): Bounds {
  return { start, end: start + WHOLE, reverse: false };
}

/** @internal Stretches across a range, in order and disjoint. There is just one if it covers the range. */
export function windowsOf(records: Parts, bounds: Bounds): Bounds[] {
  const { start } = bounds;
  if (isWhole(records, bounds)) return [bounds];
  const end = bounds.end !== Infinity && records.holds(bounds.end - 1) ? bounds.end : records.end;
  const step = (end - WINDOW - start) / (WINDOWS - 1);
  const files = records.fileStarts.filter((first) => first > start && first < end);
  const starts = [
    ...Array.from({ length: WINDOWS }, (_, k) => start + Math.floor(k * step)),
    ...files.filter((_, k) => k % Math.ceil(files.length / FILES) === 0),
  ].sort((a, b) => a - b);
  return starts.map((first, k) => ({
    start: first,
    end: Math.min(first + WINDOW, starts[k + 1] ?? end),
    reverse: false,
  }));
}
