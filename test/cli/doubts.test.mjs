import { readFileSync } from 'node:fs';
import { ended, records, writeLog } from './support.mjs';
import { cborseek } from '../support/cli.mjs';
import { scratch } from '../support/index.mjs';

const newFile = scratch();

const rows = Array.from({ length: 30 }, (_, n) => ({
  n,
  day: `2024-03-${10 + (n % 5)}`,
  status: '503',
}));
const log = writeLog(newFile(), rows);

describe('a query that cannot match', () => {
  test.each([
    [['count', '-w', 'dya=1'], /no record has a field dya/],
    [['query', '-w', 'dya=1', '--reverse'], /no record has a field dya/],
    [['count', '-w', 'day>=500'], /passed over where a number is wanted/],
    [['count', '-w', 'n=1,status=503'], /its own --where/],
    [['query', '--agg', 'sum:m'], /no record has a field m/],
    [['query', '--select', 'n,dya'], /no record has a field dya/],
  ])('says why: %j', ([verb, ...flags], message) => {
    expect(cborseek([verb, log, ...flags])).toEqual(ended(0, message));
  });

  test('says why of a pipe', () => {
    const run = cborseek(['count', '-', '-w', 'dya=1'], { input: readFileSync(log) });
    expect(run).toEqual(ended(0, /no record has a field dya/));
  });

  test('is told from one that merely does not', () => {
    expect(records(['count', log, '-w', 'n=99', '-w', 'status=404'])).toEqual([0]);
    expect(records(['count', log, '-w', 'day>="2024-03-12"'])).toEqual([18]);
    expect(records(['count', log, '-w', 'day>=2024-03-12'])).toEqual([18]);
  });
});
