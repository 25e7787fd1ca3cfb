// Every operation that changes a log's files, with what it may leave when it fails or is killed.
import assert from 'node:assert/strict';
import { copyFileSync, existsSync, mkdtempSync, readdirSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { compress, createWriter, openDataset, prune, seal, splitRows } from 'cborseek';
import { erase, poke, update } from 'cborseek/edit';
import fc from 'fast-check';
import { underFault } from './disk.mjs';
import { valuesOf } from './readers.mjs';
import { INDEXING, PRIVATE, readAll } from './world.mjs';

const optional = (arbitrary, freq) => fc.option(arbitrary, { nil: undefined, freq });
const upTo = (max, min = 0) => fc.noBias(fc.integer({ min, max }));

const fault = optional(
  fc.record({
    kind: fc.constantFrom('crash', 'EIO', 'ENOSPC'),
    step: fc.oneof(upTo(12, 1), upTo(30, 1), upTo(90, 1)),
  }),
  3,
);
const rotate = fc.record({
  items: upTo(5, 2),
  compress: fc.boolean(),
  keep: optional(upTo(3, 1), 2),
});
const writing = { count: upTo(9), rotate, dictionary: fc.boolean(), fault };

const ignore = () => {};
const stateOf = ({ start, records }) => ({ start, records });

/** Only a log's first writer says its mode, and the others must keep it. */
function writerOf(log, { rotate, dictionary }, options) {
  return createWriter(log.path, {
    ...{ rotate: log.isRotated ? rotate : undefined, dictionary, onError: ignore },
    ...{ fileMode: log.exists ? undefined : PRIVATE, ...INDEXING, ...options },
  });
}

/** Retention leaves the live segment, and `keep` closed ones that each have a record at least. */
const keptBy = (log, { keep }) => (log.isRotated ? keep : undefined);

/** A writer that is not atomic keeps all that it flushed, and of the rest any first part. */
async function writeAsItComes(world, log, given, mode) {
  const added = world.newRecords(given.count);
  let flushed;
  const outcome = await underFault(given.fault, async () => {
    const writer = writerOf(log, given, { mode });
    try {
      flushed = 0;
      for (const [k, { value }] of added.entries()) {
        writer.write(value);
        if (k % 3 !== 1) continue;
        if (k % 2 === 0) await writer.syncAsync();
        else writer.flush();
        flushed = k + 1;
      }
    } finally {
      await writer.closeAsync();
    }
  });
  const base = mode === 'append' ? stateOf(log) : { start: 0, records: [] };
  const choices = [];
  for (
    let count = added.length;
    count >= (outcome === 'done' ? added.length : (flushed ?? 0));
    count--
  )
    choices.push({
      start: base.start,
      records: [...base.records, ...added.slice(0, count)],
      keep: keptBy(log, given.rotate),
    });
  if (flushed === undefined) choices.push(stateOf(log));
  if (mode === 'overwrite') world.note(log, 'replaced');
  world.adopt(log, choices);
}

/** A job that fails changes nothing, and one that is killed all or nothing. */
async function writeAtomically(world, log, given, mode) {
  const added = world.newRecords(given.count);
  const outcome = await underFault(given.fault, async () => {
    const writer = writerOf(log, given, { mode, atomic: true });
    try {
      for (const { value } of added) writer.write(value);
      await writer.commit();
    } finally {
      await writer.closeAsync();
    }
  });
  const base = mode === 'append' ? stateOf(log) : { start: 0, records: [] };
  const after = {
    start: base.start,
    records: [...base.records, ...added],
    keep: keptBy(log, given.rotate),
  };
  if (mode === 'overwrite' && outcome !== 'failed') world.note(log, 'replaced');
  world.adopt(
    log,
    { done: [after], failed: [stateOf(log)], crashed: [after, stateOf(log)] }[outcome],
  );
}

/** Each record is as it was or as it should be. The user deletes the copies that it reports. */
async function revise(world, log, given, job, revised) {
  let left = [];
  const hadCheckpoint = readdirSync(log.folder).some((name) => name.endsWith('.checkpoint'));
  const outcome = await underFault(given.fault, () =>
    job().catch((error) => {
      if (error.code !== 'ERR_INCOMPLETE') throw error;
      ({ left } = error);
    }),
  );
  for (const { file, reason } of outcome === 'done' ? left : []) {
    assert.deepEqual([file, reason], [`${log.path}.zst`, 'copy']);
    rmSync(file);
  }
  if (outcome !== 'done' && hadCheckpoint) world.wasInterrupted = true;
  const { values } = log.read();
  const records = log.records.map((record, k) => {
    const isLeft = outcome !== 'done' && isDeepStrictEqual(values[k], record.value);
    return isLeft ? record : { id: record.id, value: revised(record.value) };
  });
  world.adopt(log, [{ start: log.start, records }]);
  return outcome;
}

/** For each: what it is given, the logs that it applies to, and what it does. */
const COMMANDS = {
  append: {
    given: writing,
    weight: 3,
    run: (world, log, given) => writeAsItComes(world, log, given, 'append'),
  },
  overwrite: {
    given: writing,
    run: (world, log, given) => writeAsItComes(world, log, given, 'overwrite'),
  },
  atomicAppend: {
    given: writing,
    weight: 3,
    run: (world, log, given) => writeAtomically(world, log, given, 'append'),
  },
  atomicOverwrite: {
    given: writing,
    run: (world, log, given) => writeAtomically(world, log, given, 'overwrite'),
  },

  compress: {
    given: { fault },
    applies: (log) => !log.isRotated && existsSync(log.path),
    run: (_, log, given) =>
      underFault(given.fault, () => compress(log.path, undefined, { overwrite: true })),
  },

  prune: {
    given: { keep: upTo(2, 1), fault },
    applies: (log) => log.isRotated && log.exists,
    async run(world, log, { keep, fault }) {
      await underFault(fault, () => prune(log.path, { keep }));
      world.adopt(log, [{ ...stateOf(log), keep }]);
    },
  },

  seal: {
    given: { words: fc.boolean(), fault },
    applies: (log) => !log.isStaged && log.files.some((file) => file.endsWith('.cbor')),
    run(_, log, { words, fault }) {
      const file = log.files.findLast((name) => name.endsWith('.cbor'));
      return underFault(fault, () => seal(file, { words }));
    },
  },

  erase: {
    given: { nth: upTo(20), count: upTo(3, 1), fault },
    weight: 2,
    applies: (log) => log.records.length > 0,
    async run(world, log, given) {
      const ids = log.records
        .slice(given.nth % log.records.length)
        .slice(0, given.count)
        .map(({ id }) => id);
      const job = () => erase(log.path, { id: { $in: ids } }, { ignoreDoubts: true });
      const outcome = await revise(world, log, given, job, (value) =>
        ids.includes(value.id) ? {} : value,
      );
      world.note(log, 'erased');
      if (outcome === 'done') for (const id of ids) world.erased.add(id);
    },
  },

  update: {
    given: { kind: fc.constantFrom('k0', 'k1'), version: upTo(99, 1), fault },
    applies: (log) => log.records.length > 0,
    run(world, log, given) {
      const { kind, version } = given;
      const job = () => update(log.path, { kind }, { $set: { version } }, { ignoreDoubts: true });
      world.note(log, 'updated');
      return revise(world, log, given, job, (value) =>
        value.kind === kind ? { ...value, version } : value,
      );
    },
  },

  /** A stripe that still had the old value would rule the record out. */
  poke: {
    given: { nth: upTo(20), version: upTo(23, 1), fault },
    applies: (log) => !log.isRotated && existsSync(log.path) && log.records.length > 0,
    async run(world, log, given) {
      const position = given.nth % log.records.length;
      const { id, value } = log.records[position];
      if (!(value.version < 24)) return;
      const { version } = given;
      const job = async () => poke(log.path, [position, 'version'], version, { kind: 'sequence' });
      world.note(log, 'updated');
      await revise(world, log, given, job, (old) => (old.id === id ? { ...old, version } : old));
    },
  },

  split: {
    given: { fault },
    applies: (log) => log.exists,
    async run(world, log, given) {
      const partOf = (kind) => readAll(join(world.parts, `${kind}.cbor`)).values;
      const before = { k0: partOf('k0'), k1: partOf('k1') };
      const dataset = openDataset(log.path);
      const query = dataset.query({ where: { kind: { $exists: true } } });
      const outcome = await underFault(given.fault, () =>
        splitRows(query, world.parts, { by: 'kind', overwrite: true }),
      ).finally(() => dataset.close());
      for (const [kind, old] of Object.entries(before)) {
        const rows = valuesOf(log.records).filter((value) => value.kind === kind);
        const isOld =
          rows.length === 0 || (outcome !== 'done' && isDeepStrictEqual(partOf(kind), old));
        assert.deepEqual(partOf(kind), isOld ? old : rows);
      }
    },
  },

  /** As `mv` does it, which leaves the hidden files behind. */
  rename: {
    given: {},
    applies: (log) => !log.isRotated && existsSync(log.path),
    run(world, log) {
      const { path, stem } = log;
      log.stem = stem === 'c' ? 'd' : 'c';
      rmSync(`${path}.zst`, { force: true });
      renameSync(path, log.path);
      const left = readdirSync(world.folder).filter((name) => name.includes(`${stem}.cbor`));
      world.strays = new Set(left.map((name) => join(world.folder, name)));
      // Those that were left under this name may hold what has been erased since.
      for (const { id } of log.records) world.erased.delete(id);
      world.note(log, 'renamed');
    },
  },

  /** As `cp`, which takes no hidden file, and so must wait until every segment is in place. */
  backUp: {
    given: {},
    applies: (log) => log.exists && !log.isStaged,
    run(world, log) {
      const folder = mkdtempSync(join(world.root, 'backup-'));
      for (const name of log.entries) copyFileSync(join(log.folder, name), join(folder, name));
      world.backups.set(log.stem, { folder, ...stateOf(log) });
    },
  },

  /** As `rm logs/a.*; cp backup/* logs`. */
  restore: {
    given: {},
    weight: 2,
    applies: (log, world) => world.backups.has(log.stem),
    run(world, log) {
      const { folder, start, records } = world.backups.get(log.stem);
      for (const name of log.entries) rmSync(join(log.folder, name));
      for (const name of readdirSync(folder))
        copyFileSync(join(folder, name), join(log.folder, name));
      Object.assign(log, { start, records });
      world.erased.clear();
      world.note(log, 'replaced');
    },
  },
};

function commandOf(name, { given, applies = () => true, run }) {
  return fc
    .record({ log: fc.constantFrom(0, 0, 1, 2, 2), usesBookmarks: fc.boolean(), ...given })
    .map((drawn) => ({
      check: (world) => applies(world.logs[drawn.log], world),
      async run(world) {
        await run(world, world.logs[drawn.log], drawn);
        await world.check(drawn.usesBookmarks);
      },
      toString: () => `\n  ${name} ${JSON.stringify(drawn)}`,
    }));
}

export const commands = Object.entries(COMMANDS).flatMap(([name, command]) =>
  Array(command.weight ?? 1).fill(commandOf(name, command)),
);
