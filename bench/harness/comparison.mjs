// Compares two timings, and words the result so that it can be read only one way.
import { digits, duration } from './figures.mjs';

/** A few rounds can agree by chance, so no timing is trusted more closely than this. */
const LEAST_SPREAD = 0.01;

const noiseOf = ({ median, spread }) => median * Math.max(spread, LEAST_SPREAD);

/** `speedup` is above 1 when `ours` is faster. The two are level when their spreads overlap. */
export const compare = (ours, other) => ({
  speedup: other.median / ours.median,
  isLevel: Math.abs(ours.median - other.median) <= noiseOf(ours) + noiseOf(other),
});

export const worstOf = (comparisons) =>
  comparisons.reduce((worst, one) => (one.speedup < worst.speedup ? one : worst));

/** The geometric mean of timings, in which every job weighs the same however long it takes. */
export function meanOf(times) {
  const average = (of) => times.reduce((sum, time) => sum + of(time), 0) / times.length;
  return {
    median: Math.exp(average(({ median }) => Math.log(median))),
    spread: average(({ spread }) => spread),
  };
}

/** The name and the timing of the fastest contender. */
export const fastestOf = (times) =>
  Object.entries(times).reduce((best, one) => (one[1].median < best[1].median ? one : best));

/** "2.4x faster", "2.3x as long" or "level, within the noise", with the other side's name if given. */
export function inWords({ speedup, isLevel }, other) {
  const naming = (word) => (other ? ` ${word} ${other}` : '');
  if (isLevel) return `level${naming('with')}, within the noise`;
  const ratio = Math.max(speedup, 1 / speedup);
  // A real difference must not round to 1x.
  const times = `${ratio < 1.095 ? ratio.toFixed(2) : digits(ratio)}x`;
  return speedup > 1 ? `${times} faster${naming('than')}` : `${times} as long${naming('as')}`;
}

/** Our time and how it compares, such as "904 ns (2.4x faster than LMDB)". */
export const timeAgainst = (ours, other, name) =>
  `${duration(ours.median)} (${inWords(compare(ours, other), name)})`;
