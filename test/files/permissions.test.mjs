// No copy is more open than its source, from its first moment.
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { dirname } from 'node:path';
import { compress, decompress, recover } from 'cborseek';
import { FieldDictionary } from 'cborseek/cbson';
import { openJournal, patchFile } from 'cborseek/edit';
import { runScript, scratch } from '../support/index.mjs';
import { inOwnFolder, records, withDisk, writeLog } from '../write/support.mjs';

const newFile = scratch();
const [OWNER, MEMBER, GUEST, TEAM] = [61001, 61002, 61003, 61010];
const PATCH = [{ op: 'remove', path: '/0' }];
const SEQUENCE = { kind: 'sequence' };

const modeOf = (file) => fs.statSync(file).mode & 0o777;
const setfacl = (...args) => execFileSync('setfacl', args);
const aclOf = (file) => execFileSync('getfacl', ['-cnp', file], { encoding: 'utf8' });
const describeIf = (condition) => (condition ? describe : describe.skip);

function logWith(mode) {
  const file = writeLog(inOwnFolder(newFile), records(0, 50));
  fs.chmodSync(file, mode);
  return file;
}

/** Each returns the name of its copy. */
const COPIES = {
  compress: async (file) => (await compress(file)).output,
  decompress: async (file) => (await decompress((await compress(file)).output, `${file}.2`)).output,
  recover: (file) => recover(file, `${file}.2`).then(() => `${file}.2`),
  patchFile: (file) => patchFile(file, PATCH, SEQUENCE).then(() => file),
  'patchFile of a compressed log': async (file) => {
    const { output } = await compress(file);
    await patchFile(output, PATCH, SEQUENCE);
    return output;
  },
  compact: async (file) => {
    fs.writeFileSync(file, Buffer.of(0x81, 1));
    const journal = openJournal(file);
    journal.append(PATCH);
    await journal.compact();
    journal.close();
    return file;
  },
};

/** The modes that files had as `action` created them. */
async function modesAtBirth(action) {
  const modes = new Set();
  const openSync = (original, path, flags, mode) => {
    const descriptor = original(path, flags, mode);
    if (flags & fs.constants.O_EXCL) modes.add(modeOf(path));
    return descriptor;
  };
  await withDisk({ openSync }, action);
  return [...modes];
}

describeIf(process.platform !== 'win32')('the mode', () => {
  describe.each(Object.entries(COPIES))('after %s', (_, copy) => {
    test.each([0o600, 0o640, 0o666])(
      'is that of the source (%i), and starts private',
      async (mode) => {
        const file = logWith(mode);
        const run = async () => expect(modeOf(await copy(file))).toBe(mode);
        expect(await modesAtBirth(run)).toEqual([0o600]);
      },
    );
  });

  test('stays private where it cannot be set', async () => {
    const fchmodSync = () => {
      throw new Error('EPERM');
    };
    expect(modeOf(await withDisk({ fchmodSync }, () => COPIES.compress(logWith(0o644))))).toBe(
      0o600,
    );
  });

  test.each([
    [0o600, 0o600],
    [0o640, 0o600],
    [0o604, 0o600],
    [0o444, 0o644],
  ])('of a dictionary made from a file with %i is writable, and no more open', (mode, most) => {
    const [json, first, second, plain] = [newFile(), newFile(), newFile(), newFile()];
    fs.writeFileSync(json, '{"101":"secret"}');
    fs.writeFileSync(plain, '');
    fs.chmodSync(json, mode);
    FieldDictionary.open(first, { initial: FieldDictionary.load(json) }).close();
    FieldDictionary.open(second, { initial: FieldDictionary.load(first) }).close();
    expect([modeOf(first), modeOf(second)]).toEqual(Array(2).fill(most & modeOf(plain)));
  });
});

describeIf(process.platform === 'linux')('an ACL', () => {
  test.each(Object.entries(COPIES))('is carried over by %s', async (_, copy) => {
    const file = logWith(0o600);
    setfacl('-m', `u:${GUEST}:rw`, file);
    const before = aclOf(file);
    expect(aclOf(await copy(file))).toBe(before);
  });

  test('that the folder hands down does not open the copy', async () => {
    const file = logWith(0o640);
    const before = aclOf(file);
    setfacl('-d', '-m', `u:${GUEST}:rw`, dirname(file));
    expect(aclOf(await COPIES.patchFile(file))).toBe(before);
  });
});

describeIf(process.platform === 'linux' && process.getuid() === 0)('among users', () => {
  function teamLog(mode) {
    const file = logWith(mode);
    fs.chownSync(file, OWNER, TEAM);
    fs.chmodSync(dirname(file), 0o777);
    fs.chmodSync(dirname(dirname(file)), 0o711);
    return file;
  }

  function patchAs(uid, groups, file) {
    const { stderr, status } = runScript(`
      import { patchFile } from 'cborseek/edit';
      process.setgroups(${JSON.stringify(groups)});
      process.setgid(${uid});
      process.setuid(${uid});
      await patchFile(${JSON.stringify(file)}, ${JSON.stringify(PATCH)}, { kind: 'sequence' });`);
    expect([stderr, status]).toEqual(['', 0]);
    return file;
  }

  const accessTo = (file) => [fs.statSync(file).uid, fs.statSync(file).gid, modeOf(file)];

  test('root keeps the owner and the group', async () => {
    expect(accessTo(await COPIES.patchFile(teamLog(0o640)))).toEqual([OWNER, TEAM, 0o640]);
  });

  test('a member of the group keeps the group', () => {
    expect(accessTo(patchAs(MEMBER, [TEAM], teamLog(0o660)))).toEqual([MEMBER, TEAM, 0o660]);
  });

  test.each([
    [0o660, 0o600],
    [0o664, 0o644],
    [0o604, 0o600],
  ])('who cannot keep the group of a file with %i gives no other its rights', (mode, left) => {
    expect(accessTo(patchAs(OWNER, [], teamLog(mode)))).toEqual([OWNER, OWNER, left]);
  });

  test('who cannot keep the group of a file with an ACL leaves it private', () => {
    const file = teamLog(0o644);
    setfacl('-m', `u:${GUEST}:rw,u:${MEMBER}:-`, file);
    expect(accessTo(patchAs(GUEST, [], file))).toEqual([GUEST, GUEST, 0o600]);
  });
});
