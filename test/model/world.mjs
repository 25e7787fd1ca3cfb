// A folder of logs, and beside it in memory what they should hold.
import assert from 'node:assert/strict';
import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { createWriter, decompress, openDataset } from 'cborseek';
import { Bookmark, Follower, valuesOf } from './readers.mjs';

export const PRIVATE = 0o600;
/** So that frames and checkpoints hold values too. */
export const INDEXING = { summarize: ['secret', 'version'] };

export const secretOf = (id) => `secret-${id}-`;

/** The model of one log. Its records are `{ id, value }`, and `start` is the position of the first. */
class Log {
  start = 0;
  records = [];

  constructor(folder, stem, isRotated) {
    Object.assign(this, { folder, stem, isRotated });
  }

  get path() {
    return join(this.folder, `${this.stem}.cbor`);
  }

  /** The names that `ls` shows. */
  get entries() {
    return readdirSync(this.folder).filter((name) => name.startsWith(`${this.stem}.`));
  }

  get files() {
    return this.entries
      .filter((name) => /\.cbor(\.zst)?$/.test(name))
      .map((name) => join(this.folder, name));
  }

  get exists() {
    return this.files.length > 0;
  }

  /** Whether a commit was cut short, so that the names in the folder do not tell which files count. */
  get isStaged() {
    return existsSync(join(this.folder, `.${this.stem}.cbor.staged`));
  }

  /** By its name. A log that is not there counts as empty. */
  read() {
    return readAll(this.path);
  }
}

export function readAll(input) {
  let dataset;
  try {
    dataset = openDataset(input);
    return { start: dataset.start, values: [...dataset] };
  } catch (error) {
    if (dataset || error.code !== 'ENOENT') throw error;
    return { start: 0, values: [] };
  } finally {
    dataset?.close();
  }
}

export class World {
  root = mkdtempSync(join(tmpdir(), 'cborseek-model-'));
  folder = join(this.root, 'logs');
  parts = join(this.root, 'parts');
  logs = [
    new Log(this.folder, 'a', true),
    new Log(this.folder, 'b', true),
    new Log(this.folder, 'c', false),
  ];
  /** The ids whose erasure has succeeded. */
  erased = new Set();
  /** What a user's rename has left under the old name, where no erasure can know of it. */
  strays = new Set();
  backups = new Map();
  readers = [];
  nextId = 0;
  /** Whether a revision has failed beside a log that was not sealed. */
  wasInterrupted = false;

  /** With a small `maxOpen`, the readers must know their files again after closing them. */
  async open(maxOpen) {
    this.maxOpen = maxOpen;
    mkdirSync(this.folder);
    const [rotated, , plain] = this.logs;
    for (const log of [rotated, plain]) {
      const rotate = log.isRotated ? { items: 3 } : undefined;
      const writer = createWriter(log.path, { rotate, fileMode: PRIVATE, ...INDEXING });
      log.records = this.newRecords(4);
      for (const { value } of log.records) writer.write(value);
      writer.close();
    }
    for (const Reader of [Bookmark, Follower])
      this.readers.push(
        new Reader(this, this.folder, this.logs),
        new Reader(this, rotated.path, [rotated]),
      );
    for (const reader of this.readers) await reader.start();
  }

  async close() {
    for (const reader of this.readers) await reader.stop();
    rmSync(this.root, { recursive: true, force: true });
  }

  newRecords(count) {
    return Array.from({ length: count }, () => {
      const id = this.nextId++;
      return { id, value: { id, secret: secretOf(id), kind: `k${id % 2}`, version: 0 } };
    });
  }

  /** Tells the readers of a change after which they may end with an error. */
  note(log, change) {
    for (const reader of this.readers) reader.note(log, change);
  }

  /**
   * The log must hold one of these lists of records, which the model takes on. Each is `{ start, records }`,
   * and with `keep` may have lost its oldest, but for so many.
   */
  adopt(log, choices) {
    const found = log.read();
    for (const { start, records, keep = Infinity } of choices) {
      const lost = found.start - start;
      if (lost < 0 || lost > Math.max(records.length - keep, 0)) continue;
      if (!isDeepStrictEqual(valuesOf(records.slice(lost)), found.values)) continue;
      if (lost > 0) this.note(log, 'pruned');
      Object.assign(log, { start: found.start, records: records.slice(lost) });
      return;
    }
    const { start, records } = choices[0];
    assert.deepEqual(found, { start, values: valuesOf(records) });
  }

  /** A bookmark that is not used after every command falls behind, as a real one does. */
  async check(usesBookmarks) {
    for (const log of this.logs)
      assert.deepEqual(log.read(), { start: log.start, values: valuesOf(log.records) });
    const values = valuesOf(this.logs.flatMap(({ records }) => records));
    assert.deepEqual(readAll(this.folder).values, values);
    const glob = openDataset(join(this.folder, '*.cbor'));
    try {
      assert.deepEqual(await glob.query({}).toArray(), values);
      assert.deepEqual(
        await glob.query({ where: { version: { $gt: 0 } } }).toArray(),
        values.filter(({ version }) => version > 0),
      );
    } finally {
      glob.close();
    }
    for (const reader of this.readers)
      if (usesBookmarks || reader instanceof Follower) await reader.check();
    await this.checkFiles();
  }

  async checkFiles() {
    const names = [this.folder, this.parts]
      .filter(existsSync)
      .flatMap((folder) =>
        readdirSync(folder, { recursive: true }).map((name) => join(folder, name)),
      );
    for (const file of names) {
      const status = statSync(file);
      if (!status.isFile() || status.size === 0) continue;
      assert.equal(status.mode & 0o777 & ~PRIVATE, 0, `${file} is more open than its log`);
      if (this.erased.size === 0 || file.startsWith(this.parts) || this.strays.has(file)) continue;
      const content = await this.contentOf(file, status);
      for (const id of this.erased)
        assert(!content.includes(secretOf(id)), `${file} holds the erased record ${id}`);
    }
  }

  unpacked = new Map();

  async contentOf(file, { ino, size, mtimeMs }) {
    const bytes = readFileSync(file, 'latin1');
    if (!/\.zst(\.tmp)?$/.test(file)) return bytes;
    const key = `${file} ${ino} ${size} ${mtimeMs}`;
    if (!this.unpacked.has(key)) {
      const output = join(this.root, 'unpacked');
      // A temporary file may be torn.
      const unpacking = decompress(file, output, { overwrite: true });
      this.unpacked.set(
        key,
        await unpacking.then(
          () => readFileSync(output, 'latin1'),
          () => '',
        ),
      );
    }
    return bytes + this.unpacked.get(key);
  }
}
