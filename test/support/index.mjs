// What most tests need.
import { spawnSync } from 'node:child_process';
import { existsSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

export const root = fileURLToPath(new URL('../..', import.meta.url));

export const fixture = (...parts) => join(root, 'test/fixtures', ...parts);
export const fromHex = (text) => new Uint8Array(Buffer.from(text.replaceAll(' ', ''), 'hex'));
export const toHex = (bytes) => Buffer.from(bytes).toString('hex');
export const range = (length, make = (i) => i) => Array.from({ length }, (_, i) => make(i));

/** fast-check's parameters: seeded, unless SEED asks for another run. */
export const seeded = (numRuns) => ({ seed: Number(process.env.SEED ?? 20261225), numRuns });

/** Matches an error by its code and any other fields: `expect(f).toThrow(coded('ERR_CLOSED'))`. */
export const coded = (code, fields = {}) => expect.objectContaining({ code, ...fields });
export const failure = (code, text) => coded(code, { message: expect.stringContaining(text) });

/** Returns a function that names a new file in a folder, which goes when the test file ends. */
export function scratch() {
  const folder = mkdtempSync(join(tmpdir(), 'cborseek-'));
  afterAll(() => rmSync(folder, { recursive: true, force: true }));
  let count = 0;
  return (name = `${count++}.cbor`) => join(folder, name);
}

/** Other people's data lies beside the project, not in it. */
export const shared = (...parts) => join(root, '../shared', ...parts);

/** As `describe`, for tests that need `shared(path)`. Without it they are skipped, with a notice. */
export function describeWithShared(path, name, define) {
  if (existsSync(shared(path))) return describe(name, define);
  process.stderr.write(`Skipping "${name}": ../shared/${path} is absent.\n`);
  return test.skip(name, () => {});
}

/** Runs an ES module's source in a process of its own, where it can import `cborseek`. */
export function runScript(source, { flags = [], args = [], ...options } = {}) {
  const argv = [...flags, '--input-type=module', '--eval', source, ...args];
  return spawnSync(process.execPath, argv, {
    cwd: root,
    encoding: 'utf8',
    timeout: 100_000,
    ...options,
  });
}

/** Parts the options of `encodeIndexed` into those of `encode` and those of `buildIndex`. */
export const splitOptions = ({ stride, indexMin, ...encoding }) => ({
  encoding,
  indexing: { stride, indexMin },
});
