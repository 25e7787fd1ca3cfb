import { appendFileSync, chmodSync, readFileSync, statSync, truncateSync } from 'node:fs';
import { buildIndex, Arena, compress, encode, encodeIndexed, Raw } from 'cborseek';
import { openJournal } from 'cborseek/edit';
import { coded, fromHex, range, scratch, toHex } from '../../support/index.mjs';
import { unsealed } from '../../support/logs.mjs';
import { inOwnFolder, siblings, systemError, withDisk } from '../../write/support.mjs';
import { add, check, move, readSequence, remove, replace, saved } from './support.mjs';

const newFile = scratch();
let arena;
beforeEach(() => (arena = new Arena()));
afterEach(() => arena.close());

const open = (file, options) => openJournal(file, { arena, ...options });
const fileOf = (...items) => saved(inOwnFolder(newFile), unsealed(items));
const push = (value) => [add('/list/-', value)];

test('is a plain sequence of a document and its patches', () => {
  const file = newFile();
  expect(() => open(file)).toThrow(coded('ENOENT'));
  const journal = open(file, { initial: { list: [] } });
  journal.append(push(1));
  journal.append(push(2n ** 63n));
  expect(readSequence(file).value).toEqual([{ list: [] }, push(1), push(2n ** 63n)]);
  const again = open(file, { initial: 'unused' });
  expect([again.patches, again.value()]).toEqual([2, { list: [1, 2n ** 63n] }]);
});

test('get follows edits, and decodes nothing else', () => {
  // Decoding this text would throw.
  const base = { broken: new Raw(fromHex('62c181')), list: range(500, (n) => ({ n })) };
  const journal = open(saved(newFile(), encodeIndexed(base)));
  journal.append([remove('/list/0'), move('/list/9', '/ten')]);
  journal.append([replace('/list/497', { a: [7] })]);
  expect(journal.get('list', 0, 'n')).toBe(1);
  expect(journal.get('list', -1, 'a', 0)).toBe(7);
  expect(journal.get('ten')).toEqual({ n: 10 });
  for (const steps of [['absent'], ['list', 498], ['list', 'n'], ['ten', 'n', 0]])
    expect(journal.get(...steps)).toBeUndefined();
  expect(() => journal.value()).toThrow(coded('ERR_INVALID_UTF8'));
});

test('a patch that does not apply is not written', () => {
  const file = fileOf({ list: [] });
  const journal = open(file);
  expect(() => journal.append([...push(1), check('/list', [])])).toThrow(coded('ERR_TEST_FAILED'));
  expect([journal.patches, journal.value()]).toEqual([0, { list: [] }]);
  expect(readSequence(file).items).toBe(1);
});

test.each(['writeSync', 'fdatasyncSync'])('a failure of %s leaves the old value', async (call) => {
  const file = fileOf({ list: [] });
  const journal = open(file);
  const fail = (original, ...rest) => {
    original(...rest);
    throw systemError('ENOSPC');
  };
  await withDisk({ [call]: fail }, () =>
    expect(() => journal.append(push('lost'))).toThrow(coded('ENOSPC')),
  );
  journal.append(push(1));
  expect([journal.value(), open(file).value()]).toEqual([{ list: [1] }, { list: [1] }]);
});

describe('a torn tail', () => {
  const last = encode(push('torn'));

  test('of any length is left out by readers', () => {
    const file = fileOf({ list: [] }, push(1), push('torn'));
    for (let size = statSync(file).size, cut = 1; cut <= last.length; cut++) {
      truncateSync(file, size - cut);
      expect(open(file).value()).toEqual({ list: [1] });
    }
  });

  test.each([
    ['half a patch', last.subarray(0, 12)],
    ['zeros', new Uint8Array(4096)],
  ])('of %s goes to a side file before the next patch', (_, tail) => {
    const file = fileOf({ list: [] }, push(1));
    const side = `${file}.torn-${statSync(file).size}`;
    appendFileSync(file, tail);
    const reader = open(file);
    open(file).append(push(2));
    expect([reader.value(), open(file).value()]).toEqual([{ list: [1] }, { list: [1, 2] }]);
    expect(toHex(readFileSync(side))).toBe(toHex(tail));
  });

  test('that is too long for a torn write stops appends', () => {
    const file = fileOf({ list: [] });
    appendFileSync(file, last.subarray(0, 12));
    const journal = open(file, { maxTornBytes: 5 });
    expect(() => journal.append(push(1))).toThrow(coded('ERR_DAMAGED'));
    expect(journal.value()).toEqual({ list: [] });
  });
});

test('a file that is no journal is refused', async () => {
  expect(() => open(fileOf())).toThrow(coded('ERR_TRUNCATED'));
  expect(() => open(fileOf({}, [], { n: 1 }))).toThrow(
    coded('ERR_BAD_PATCH', { item: 2, offset: 2 }),
  );
  expect(() => open(fileOf({}, [remove('/a')]))).toThrow(coded('ERR_PATH_ABSENT', { item: 1 }));
  const { output } = await compress(fileOf({}));
  expect(() => open(output)).toThrow(coded('ERR_UNSUPPORTED'));
});

test('has one writer, who sees what the last one wrote', () => {
  const file = fileOf({ list: [] });
  const [first, second] = [open(file), open(file)];
  first.append(push(1));
  expect(() => second.append(push(2))).toThrow(coded('ERR_LOCKED'));
  expect(second.value()).toEqual({ list: [] });
  first.close();
  second.append(push(2));
  expect(second.value()).toEqual({ list: [1, 2] });
  expect(() => first.value()).toThrow(coded('ERR_CLOSED'));
});

describe('compact', () => {
  test('leaves one item, with the old bytes and mode, and appends go on', async () => {
    const two = new Raw(fromHex('f94000'));
    const file = fileOf({ two, list: [] }, push(1), push(2));
    chmodSync(file, 0o640);
    const journal = open(file);
    const compacting = journal.compact();
    expect(() => journal.append(push(3))).toThrow(coded('ERR_BUSY'));
    expect(journal.get('list')).toEqual([1, 2]);
    await compacting;
    expect(toHex(readFileSync(file))).toBe(toHex(buildIndex(encode({ two, list: [1, 2] }))));
    expect([statSync(file).mode & 0o777, siblings(file)]).toEqual([0o640, ['log.cbor']]);
    journal.append(push(3));
    expect([journal.patches, open(file).get('list')]).toEqual([1, [1, 2, 3]]);
  });

  test('that is aborted changes nothing', async () => {
    const file = fileOf({ list: [] }, push(1));
    const journal = open(file);
    await expect(journal.compact({ signal: AbortSignal.abort('stop') })).rejects.toBe('stop');
    expect([journal.patches, siblings(file)]).toEqual([1, ['log.cbor']]);
  });

  test('goes on after close', async () => {
    const file = fileOf({ list: [] }, push(1));
    const journal = open(file);
    const compacting = journal.compact();
    journal.close();
    await compacting;
    expect(readSequence(file).value).toEqual([{ list: [1] }]);
  });
});
