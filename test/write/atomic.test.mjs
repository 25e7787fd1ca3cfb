import { existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { Arena, createWriter, createWriteStream, importJson, openSequence, verify } from 'cborseek';
import { coded, runScript, scratch } from '../support/index.mjs';
import { appendTo, filesBeside, loneLog, records, recordsOf, unsealed } from '../support/logs.mjs';

const newFile = scratch();
const [old, added] = [records(0, 50), records(50, 20_000)];

const STARTS = {
  create: { options: { mode: 'create' } },
  'append to nothing': { options: { mode: 'append' } },
  overwrite: { options: { mode: 'overwrite' }, before: old, after: added },
  append: { options: { mode: 'append' }, before: old },
  'append with a dictionary': { options: { mode: 'append', dictionary: true }, before: old },
  'append with rotation': { options: { mode: 'append', rotate: { items: 7000 } }, before: old },
};

describe.each(Object.entries(STARTS))(
  '%s',
  (_, { options, before, after = [...(before ?? []), ...added] }) => {
    function start(more) {
      const file = loneLog(newFile);
      if (before) appendTo(file, before, options);
      const files = filesBeside(file);
      const writer = createWriter(file, { ...options, atomic: true, ...more });
      for (const record of added) writer.write(record);
      writer.sync();
      return { file, files, writer };
    }

    test('shows nothing before the commit, and all after it', async () => {
      const { file, writer } = start();
      if (before) expect(recordsOf(file)).toEqual(before);
      else expect(existsSync(file)).toBe(false);
      expect(() => createWriter(file, { ...options, atomic: true })).toThrow(coded('ERR_LOCKED'));
      expect(writer.length).toBe(after.length);
      await writer.commit();
      writer.abort();
      writer.close();
      expect(recordsOf(file)).toEqual(after);
      expect(Object.keys(filesBeside(file)).filter((name) => name.startsWith('.'))).toEqual([]);
      expect(() => writer.write(1)).toThrow(coded('ERR_CLOSED'));
    });

    test.each(['abort', 'close', 'closeAsync', 'arena'])(
      '%s leaves every byte as it was',
      async (end) => {
        const arena = new Arena();
        const { file, files, writer } = start({ arena });
        await (end === 'arena' ? arena.close() : writer[end]());
        expect(filesBeside(file)).toEqual(files);
        await expect(writer.commit()).rejects.toEqual(coded('ERR_CLOSED'));
      },
    );
  },
);

test('a reader during a commit sees none of it or all, and a follower gets it', async () => {
  const file = appendTo(newFile(), old, { summarize: ['n'] });
  const follower = openSequence(file);
  const writer = createWriter(file, { mode: 'append', atomic: true });
  for (const record of added) writer.write(record);
  const lengths = new Set();
  let done = false;
  const commit = writer.commit().finally(() => (done = true));
  for (; !done; await new Promise(setImmediate)) {
    follower.refresh();
    lengths.add(follower.length).add(recordsOf(file).length);
  }
  await commit;
  follower.refresh();
  expect([...lengths.add(follower.length)]).toEqual([50, 20_000]);
  expect(follower.summaries().find(({ path }) => path === 'n').ranges.number.max).toBe(19_999);
  expect(await verify(file)).toMatchObject({ problems: [], sealed: true });
  follower.close();
});

test('segments are compressed, handed over and deleted only after the commit', async () => {
  const file = loneLog(newFile);
  const seen = [];
  const onRotate = ({ start }) => seen.push([start, recordsOf(file).at(-1).n]);
  const writer = createWriter(file, {
    atomic: true,
    rotate: { items: 8000, compress: true, onRotate },
  });
  for (const record of records(0, 20_000)) writer.write(record);
  await writer.commit();
  expect(seen).toEqual([
    [0, 19_999],
    [8000, 19_999],
  ]);
});

test('a full disk during the commit leaves the log sealed and as it was', () => {
  const file = appendTo(loneLog(newFile), old);
  const files = filesBeside(file);
  const { stdout } = runScript(
    `import fs from 'node:fs';
     import { createWriter } from 'cborseek';
     const writer = createWriter(process.argv[1], { mode: 'append', atomic: true });
     for (let n = 0; n < 100_000; n++) writer.write({ n });
     writer.flush();
     const { writeSync } = fs;
     fs.writeSync = (...args) => {
       if (args[4] > 300_000) throw Object.assign(new Error('full'), { code: 'ENOSPC' });
       return writeSync(...args);
     };
     console.log(await writer.commit().catch(({ code }) => code));`,
    { args: [file] },
  );
  expect(stdout).toBe('ENOSPC\n');
  expect(filesBeside(file)).toEqual(files);
});

test("the marker of another file's append hides and cuts nothing", () => {
  const file = appendTo(loneLog(newFile), old);
  const end = Buffer.alloc(8);
  end.writeUInt32LE(300);
  const marker = file.replace('log.cbor', '.log.cbor.uncommitted');
  writeFileSync(marker, Buffer.concat([end, readFileSync(file).subarray(44, 300)]));
  rmSync(file);
  writeFileSync(file, unsealed(added));
  expect(recordsOf(file)).toHaveLength(added.length);
  expect(recordsOf(appendTo(file, [1]))).toHaveLength(added.length + 1);
  expect(existsSync(marker)).toBe(false);
});

test('a stream commits when it finishes, and not when its source fails', async () => {
  const file = appendTo(newFile(), old);
  const sink = () => createWriteStream(file, { mode: 'append', atomic: true });
  async function* failing() {
    yield* added;
    throw new Error('no more');
  }
  await expect(pipeline(failing(), sink())).rejects.toThrow('no more');
  sink().close();
  expect(recordsOf(file)).toEqual(old);
  await pipeline(Readable.from(added), sink());
  expect(recordsOf(file)).toEqual([...old, ...added]);
});

test('a stream that is imported with `atomic` adds nothing if a line is bad', async () => {
  const file = appendTo(newFile(), old);
  const input = Readable.from([Buffer.from('{"a":1}\n{"a":2}\n{oops\n')]);
  await expect(importJson(input, file, { mode: 'append', atomic: true })).rejects.toEqual(
    coded('ERR_BAD_JSON'),
  );
  expect(recordsOf(file)).toEqual(old);
});

test('what cannot be honoured is refused', async () => {
  expect(() => createWriter(newFile(), { atomic: true, flushMs: 0 })).toThrow(
    coded('ERR_INVALID_ARGUMENT'),
  );
  const writer = createWriter(newFile());
  expect(() => writer.abort()).toThrow(coded('ERR_UNSUPPORTED'));
  await expect(writer.commit()).rejects.toEqual(coded('ERR_UNSUPPORTED'));
  writer.close();
});
