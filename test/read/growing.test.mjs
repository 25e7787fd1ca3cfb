// An append overwrites the frame that an earlier reader was opened with.
import { createWriter, openSequence } from 'cborseek';
import { range, scratch } from '../support/index.mjs';

const newFile = scratch();

/** Each hundred has a key set of its own, and its first record is large enough for nodes. */
const record = (n) => ({ n, [`key${Math.floor(n / 100)}`]: range(n % 100 ? 2 : 9000) });
const records = (count) => range(count, record);

describe.each([{}, { stride: 1 }, { dictionary: true }, { summarize: ['n'] }])('%j', (options) => {
  test.each(['trust', 'verify', 'ignore'])(
    'a reader with index: %s keeps its answers through an append, until it refreshes',
    async (index) => {
      const file = newFile();
      const first = createWriter(file, options);
      for (const value of records(300)) first.write(value);
      first.close();

      // Neither reads anything until the frame has gone.
      const [during, after] = range(2, () => openSequence(file, { index }));
      const expectRecords = async (log, count) => {
        expect(log.cursor(200).get('key2', 8999).value()).toBe(8999);
        expect([log.at(count - 1), log.at(count), log.length]).toEqual([
          record(count - 1),
          undefined,
          count,
        ]);
        expect(await log.query({ where: { n: { $gte: 250 } } }).count()).toBe(count - 250);
      };

      const second = createWriter(file, { mode: 'append' });
      for (const value of records(700).slice(300)) second.write(value);
      second.flush();
      await expectRecords(during, 300);
      during.refresh();
      await expectRecords(during, 700);

      second.close();
      await expectRecords(after, 300);
      for (const log of [during, after]) {
        log.refresh();
        await expectRecords(log, 700);
        log.close();
      }
    },
  );
});
