import { fstatSync } from 'node:fs';
import { setImmediate } from 'node:timers/promises';
import { createWriter } from 'cborseek';
import { coded, range, scratch } from '../support/index.mjs';
import { loneLog, recordsOf } from '../support/logs.mjs';
import { systemError, until, withDisk } from './support.mjs';

const newFile = scratch();

test('producers share syncs off the event loop, each of which starts after its records', async () => {
  const file = newFile();
  const writer = createWriter(file);
  let [syncs, durable] = [0, 0];
  const disk = {
    fsync(original, descriptor, done) {
      const status = fstatSync(descriptor);
      if (status.isFile()) syncs++;
      original(descriptor, (error) => {
        if (status.isFile()) durable = status.size;
        done(error);
      });
    },
    fsyncSync() {
      throw new Error('it blocked');
    },
  };
  const produce = async () => {
    for (let round = 0; round < 5; round++) {
      writer.write(1);
      const size = writer.length;
      await writer.syncAsync();
      expect(durable).toBeGreaterThanOrEqual(size);
    }
  };
  await withDisk(disk, () => Promise.all(range(50, produce)));
  expect(syncs).toBe(5);
  writer.close();
  expect(recordsOf(file)).toHaveLength(250);
});

/** Runs `meanwhile` after a sync has been asked of the disk, which then gets to it. */
async function during(writer, meanwhile) {
  let proceed;
  const fsync = (original, ...given) =>
    proceed ? original(...given) : void (proceed = () => original(...given));
  return withDisk({ fsync }, async () => {
    const syncing = writer.syncAsync();
    await until(() => proceed);
    meanwhile();
    proceed();
    return syncing;
  });
}

test('a rotation or a close that comes meanwhile has synced the records itself', async () => {
  const file = loneLog(newFile);
  const writer = createWriter(file, { rotate: { items: 1 } });
  writer.write('a');
  await during(writer, () => writer.write('b'));
  await during(writer, () => writer.close());
  expect(recordsOf(file)).toEqual(['a', 'b']);
  await expect(writer.syncAsync()).rejects.toEqual(coded('ERR_CLOSED'));
});

test.each(['close', 'closeAsync'])('a sync that has not begun is settled by %s', async (close) => {
  const writer = createWriter(newFile());
  writer.write('a');
  const syncing = writer.syncAsync();
  await writer[close]();
  await expect(syncing).resolves.toBeUndefined();
});

test('a sync of records that an abort discards is rejected', async () => {
  const writer = createWriter(newFile(), { atomic: true });
  writer.write('a');
  const syncing = writer.syncAsync();
  writer.abort();
  await expect(syncing).rejects.toEqual(coded('ERR_CLOSED'));
});

test('a failed sync rejects all who wait, and no later one claims success', async () => {
  const writer = createWriter(newFile());
  writer.write('a');
  const fsync = (_original, _descriptor, done) =>
    void setImmediate().then(() => done(systemError('EIO')));
  const outcomes = await withDisk({ fsync }, () =>
    Promise.allSettled(range(2, () => writer.syncAsync())),
  );
  expect(outcomes.map(({ reason }) => reason?.code)).toEqual(['EIO', 'EIO']);
  await expect(writer.syncAsync()).rejects.toEqual(coded('EIO'));
  expect(() => writer.close()).toThrow(coded('EIO'));
});
