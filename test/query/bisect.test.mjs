import { encode, openDocument, openSequence } from 'cborseek';
import fc from 'fast-check';
import { coded, range, seeded } from '../support/index.mjs';
import { concat } from './variants.mjs';

const logOf = (list) => openSequence(concat(list.map((v) => (v === undefined ? {} : { v }))));

test('finds the first record at or past a value, among repeats and records without the field', () => {
  const cases = fc.record({
    sorted: fc.array(fc.nat(30), { minLength: 1, maxLength: 80, size: 'max' }),
    gaps: fc.array(fc.nat(80), { maxLength: 30 }),
    value: fc.integer({ min: -1, max: 31 }),
    order: fc.constantFrom('asc', 'desc'),
  });
  const property = fc.property(cases, ({ sorted, gaps, value, order }) => {
    const sign = order === 'asc' ? 1 : -1;
    const list = sorted.toSorted((a, b) => sign * (a - b));
    for (const gap of gaps) list.splice(gap, 0, gap % 2 ? undefined : 'another type');
    const first = list.findIndex((v) => sign * (v - value) >= 0);
    expect(logOf(list).bisect('v', value, { order })).toBe(first < 0 ? list.length : first);
  });
  fc.assert(property, seeded(500));
});

test('a Date finds numbers, text and tags', () => {
  const times = range(50, (i) => new Date(1e12 + 500 * i));
  const text = times.map((time) => time.toISOString().replace('.000', ''));
  const seconds = logOf(times.map((time) => time / 1000));
  expect(logOf(times).bisect('v', times[21])).toBe(21);
  expect(logOf(text).bisect('v', times[21])).toBe(21);
  expect(seconds.bisect('v', times[21], { timeUnit: 's' })).toBe(21);
});

test('searches an array, a range and an empty log', () => {
  const array = openDocument(encode(range(100))).root.asSequence();
  expect(array.bisect('', 41.5)).toBe(42);
  expect(array.bisect('', 41.5, { start: 50 })).toBe(50);
  expect(array.bisect('', 41.5, { end: 10 })).toBe(10);
  expect(logOf([]).bisect('v', 1)).toBe(0);
});

test.each([-1, 50, 200])('the wrong order is noticed when looking for %d', (value) => {
  const rising = range(100);
  expect(() => logOf(rising).bisect('v', value, { order: 'desc' })).toThrow(
    coded('ERR_NOT_SORTED'),
  );
  expect(() => logOf(rising.reverse()).bisect('v', value)).toThrow(coded('ERR_NOT_SORTED'));
});

test('disorder between the ends is noticed where a probe meets it', () => {
  const list = range(101, (i) => (i > 40 && i < 60 ? 1000 : i));
  expect(() => logOf(list).bisect('v', 70)).toThrow(coded('ERR_NOT_SORTED'));
});

test('a path or a type that no record has is an error', () => {
  expect(() => logOf(range(9)).bisect('w', 1)).toThrow(coded('ERR_PATH_ABSENT'));
  expect(() => logOf(range(9)).bisect('v', '1')).toThrow(coded('ERR_PATH_ABSENT'));
  expect(() => logOf(range(9)).bisect('v', undefined)).toThrow(coded('ERR_INVALID_ARGUMENT'));
});
