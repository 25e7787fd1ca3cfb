import { compare, fastestOf, inWords, meanOf } from '../../bench/harness/comparison.mjs';

const time = (median, spread = 0) => ({ median, spread });

test.each([
  [time(1), time(2.4), '2.4x faster'],
  [time(2.3), time(1), '2.3x as long'],
  [time(1), time(1.785), '1.8x faster'],
  [time(1.04), time(1), '1.04x as long'],
  [time(1), time(1.01), 'level, within the noise'],
  [time(1, 0.1), time(1.2, 0.1), 'level, within the noise'],
  [time(1.2, 0.1), time(1, 0.1), 'level, within the noise'],
  [time(1, 0.1), time(1.3, 0.1), '1.3x faster'],
])('%j against %j is "%s"', (ours, other, words) => {
  expect(inWords(compare(ours, other))).toBe(words);
});

test('the best peer is the one with the least time', () => {
  expect(fastestOf({ a: time(3), b: time(1), c: time(2) })).toEqual(['b', time(1)]);
});

test('the mean of timings is geometric', () => {
  expect(meanOf([time(1), time(100)]).median).toBeCloseTo(10);
});
