// Readers that remember where they were. Each must get every record once, or an error that has a cause.
import assert from 'node:assert/strict';
import { setTimeout } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import { openDataset } from 'cborseek';

const PATIENCE_MS = 3000;

export const valuesOf = (records) => records.map(({ value }) => value);

class Reader {
  /** The ids of the records that it has had. */
  seen = new Set();
  /** The changes that each log has been through, since the reader could last have known. */
  changes = new Map();

  constructor(world, input, logs) {
    Object.assign(this, { world, input, logs });
  }

  /** With those that are gone, which a restore may bring back behind the reader. */
  seeAll() {
    for (let id = 0; id < this.world.nextId; id++) this.seen.add(id);
    this.changes.clear();
  }

  get records() {
    return this.logs.flatMap(({ records }) => records);
  }

  get unseen() {
    return this.records.filter(({ id }) => !this.seen.has(id));
  }

  note(log, change) {
    if (!this.logs.includes(log)) return;
    const changes = this.changes.get(log) ?? new Set();
    this.changes.set(log, changes.add(change));
    // With another name and other records, it may pass for a new log.
    if (changes.has('renamed') && changes.has('updated')) changes.add('replaced');
    // A new log whose first records are erased may pass for the old one.
    if (changes.has('replaced') && change === 'erased') changes.add('disguised');
  }

  has(change) {
    return [...this.changes.values()].some((changes) => changes.has(change));
  }

  /** Throws an error that nothing explains. */
  excuse(error) {
    // After a revision a file is known by a few of its records, which may all have changed.
    const isUnknowable =
      this.has('replaced') || this.has('updated') || (this.has('renamed') && this.has('erased'));
    // A rewrite first deletes the checkpoint of a log that is not sealed, and with it the count of revisions.
    const isUncounted = this.has('erased') && this.world.wasInterrupted;
    const isExplained =
      (error.code === 'ERR_EXPIRED' && (this.has('pruned') || this.has('replaced'))) ||
      (error.code === 'ERR_FILE_CHANGED' && (isUnknowable || isUncounted)) ||
      (error.code === 'ENOENT' && !this.logs.some(({ exists }) => exists));
    if (!isExplained) throw error;
  }

  get name() {
    return `the ${this.constructor.name.toLowerCase()} of ${this.input}`;
  }

  stop() {}
}

export class Bookmark extends Reader {
  async start() {
    this.bookmark = undefined;
    this.seen.clear();
    this.changes.clear();
    await this.check();
  }

  async check() {
    let rows;
    try {
      rows = await this.read();
    } catch (error) {
      this.excuse(error);
      return this.bookmark && this.start();
    }
    if (this.has('disguised')) return this.start();
    for (const log of this.logs) {
      const fresh = log.records.filter(({ id }) => !this.seen.has(id));
      // Of a log that was replaced, records may come again.
      const tails = this.changes.get(log)?.has('replaced')
        ? log.records.map((_, k) => log.records.slice(k))
        : [];
      const comesNext = (tail) =>
        tail.length > fresh.length && isDeepStrictEqual(rows.slice(0, tail.length), valuesOf(tail));
      const expected = valuesOf(tails.find(comesNext) ?? fresh);
      assert.deepEqual({ [this.name]: rows.splice(0, expected.length) }, { [this.name]: expected });
    }
    assert.deepEqual({ [this.name]: rows }, { [this.name]: [] });
    this.seeAll();
  }

  async read() {
    const dataset = openDataset(this.input, { maxOpen: this.world.maxOpen });
    try {
      const all = [];
      let after = this.bookmark;
      for await (const { rows, bookmark } of dataset.query({ after }).pages()) {
        all.push(...rows);
        after = JSON.parse(JSON.stringify(bookmark));
      }
      this.bookmark = after;
      return all;
    } finally {
      dataset.close();
    }
  }
}

/** It polls all the time, and so also looks in the middle of the commands. */
export class Follower extends Reader {
  async start() {
    this.seeAll();
    this.rows = [];
    this.error = undefined;
    this.stopping = new AbortController();
    const dataset = openDataset(this.input, { maxOpen: this.world.maxOpen });
    const values = dataset.follow({ start: dataset.end, pollMs: 1, signal: this.stopping.signal });
    this.running = (async () => {
      for await (const value of values) this.rows.push(value);
    })()
      .catch((error) => (this.error = error))
      .finally(() => dataset.close());
  }

  async stop() {
    this.stopping?.abort();
    await this.running;
  }

  async check() {
    for (const deadline = Date.now() + PATIENCE_MS; ; await setTimeout(1)) {
      for (const row of this.rows.splice(0)) this.take(row);
      if (this.error) {
        this.excuse(this.error);
        return this.start();
      }
      if (this.has('disguised')) return this.stop().then(() => this.start());
      if (this.unseen.length === 0) return;
      assert(
        Date.now() < deadline,
        `${this.name} lacks the records ${this.unseen.map(({ id }) => id)}`,
      );
    }
  }

  take({ id }) {
    const isUnknowable = id === undefined && this.has('renamed') && this.has('erased');
    if (!this.has('replaced') && !isUnknowable) {
      assert(id !== undefined && !this.seen.has(id), `${this.name} got the record ${id} again`);
      const isKnown = this.has('pruned') || this.unseen.some((record) => record.id === id);
      assert(isKnown, `${this.name} got the record ${id}, which was never committed`);
    }
    // An erased record has no id to go by.
    const record = this.unseen.find(({ value }) => value.id === id);
    if (record) this.seen.add(record.id);
  }
}
