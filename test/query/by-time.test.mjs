import fc from 'fast-check';
import { openDataset, pageByTime, splitSearch } from 'cborseek';
import { scratch, seeded } from '../support/index.mjs';
import { appendTo } from '../support/logs.mjs';

const newFile = scratch();
const START = Date.UTC(2024, 2, 1);

/** Each spells one of a few instants, so that many tie. The number is in nanoseconds from the start. */
const spellings = fc.oneof(
  fc.nat(3).map((n) => [{ ts: START + n }, n * 1e6]),
  fc.nat(3).map((n) => [{ time: `2024-03-01T00:00:00.00100000${n}Z` }, 1e6 + n]),
  fc.nat(3).map((n) => [{ time: `2024-03-01T01:00:00.00200${n}+01:00` }, 2e6 + 1000 * n]),
  fc.constant([{ time: new Date(-1500) }, -1e18]),
  fc.constant([{ time: 'unknown' }, -Infinity]),
  fc.constant([{}, -Infinity]),
);

async function positionsOf(log, options) {
  const found = [];
  for await (const { positions } of pageByTime(log, options)) found.push(...positions);
  return found;
}

test('pages of several logs give each match once, in order of time and position', () => {
  const logs = fc.array(fc.array(fc.tuple(spellings, fc.boolean()), { maxLength: 12 }), {
    minLength: 1,
    maxLength: 3,
  });
  const property = fc.asyncProperty(
    logs,
    fc.boolean(),
    fc.integer({ min: 1, max: 5 }),
    async (parts, reverse, limit) => {
      const log = openDataset(
        parts.map((part) =>
          appendTo(
            newFile(),
            part.map(([[fields], kept]) => ({ ...fields, kept })),
          ),
        ),
      );
      const all = parts.flat().map(([[, nanos], kept], position) => ({ nanos, kept, position }));
      const sorted = all
        .filter(({ kept }) => kept)
        .sort((a, b) => a.nanos - b.nanos || a.position - b.position);
      const positions = (rows) =>
        (reverse ? rows.toReversed() : rows).map(({ position }) => position);
      const options = { where: { kept: true }, reverse, limit };

      const paged = [];
      for (
        let page;
        (page = await positionsOf(log, { ...options, from: paged.at(-1) })).length > 0;
      )
        paged.push(...page);
      expect(paged).toEqual(positions(sorted));
      const fromMoment = sorted.filter(({ nanos }) => (reverse ? nanos <= 1e6 : nanos >= 1e6));
      expect(await positionsOf(log, { ...options, from: new Date(START + 1) })).toEqual(
        positions(fromMoment).slice(0, limit),
      );
      log.close();
    },
  );
  return fc.assert(property, seeded(40));
});

test.each([
  ['', {}],
  ['level>=warn timed out', { text: 'timed out', condition: 'level>=warn' }],
  ['(a=1 or b=x) down', { text: 'down', condition: '(a=1 or b=x)' }],
  ['msg=signed in', { condition: 'msg=signed in', doubtfulValue: 'signed in' }],
  ['timed out', { text: 'timed out' }],
  ['level>=warn and not user?', { condition: 'level>=warn and not user?' }],
  ['timed out and (a=1 or b = 2)', { text: 'timed out', condition: '(a=1 or b = 2)' }],
  ['not found not größe?', { text: 'not found', condition: 'not größe?' }],
  ['"a=1" {"b":2}', { text: 'a=1', condition: '{"b":2}' }],
  ['"GET /" failed', { text: '"GET /" failed' }],
  [
    'https://example.com/?a=1 -> why? because',
    { text: 'https://example.com/?a=1 -> why? because' },
  ],
])('splitSearch reads %j', (typed, parts) => expect(splitSearch(typed)).toEqual(parts));
