// The contenders for storing records. Each writes a durable file that it can seek in, and opens it as
// `{ at(i), field(i), forEach(visit), close() }`, where the field is that of a kind of log.
import {
  closeSync,
  fsyncSync,
  openSync,
  readFileSync,
  readSync,
  writeFileSync,
  writeSync,
} from 'node:fs';
import Database from 'better-sqlite3';
import { Encoder } from 'cbor-x';
import { openSequence } from '../../dist/bundle/index.js';
import { open as openLmdb } from 'lmdb';
import { Packr } from 'msgpackr';
import { writeLog } from '../harness/data.mjs';
import { parseLines } from './lines.mjs';

const CHUNK = 256 * 1024;
/** More than any record takes. */
const SLACK = 16 * 1024;

const cborseek = (options) => ({
  write: (file, records) => void writeLog(file, records, options),
  open(file, { field }) {
    const log = openSequence(file);
    return {
      at: (i) => log.at(i),
      field: (i) => log.get(i, field),
      fields: (positions) => log.getMany(positions, field),
      forEach(visit) {
        for (const record of log) visit(record);
      },
      close: () => log.close(),
    };
  },
});

/** Records end to end, with a table of their offsets in a second file. */
const withOffsets = ({ put, get, getAll }) => ({
  write(file, records) {
    const descriptor = openSync(file, 'w');
    const buffer = Buffer.allocUnsafe(CHUNK + SLACK);
    const offsets = new Float64Array(records.length + 1);
    let used = 0;
    for (let i = 0; i < records.length; i++) {
      const size = put(records[i], buffer, used);
      offsets[i + 1] = offsets[i] + size;
      if ((used += size) >= CHUNK) used -= writeSync(descriptor, buffer, 0, used);
    }
    writeSync(descriptor, buffer, 0, used);
    fsyncSync(descriptor);
    closeSync(descriptor);
    writeFileSync(`${file}.offsets`, offsets, { flush: true });
  },
  open(file, { fieldOf }) {
    const descriptor = openSync(file);
    const offsets = new Float64Array(new Uint8Array(readFileSync(`${file}.offsets`)).buffer);
    const buffer = Buffer.allocUnsafe(CHUNK + SLACK);
    const load = (first, last) =>
      readSync(descriptor, buffer, 0, offsets[last] - offsets[first], offsets[first]);
    const at = (i) => get(buffer, load(i, i + 1));
    return {
      at,
      field: (i) => fieldOf(at(i)),
      forEach(visit) {
        for (let first = 0, last = 0; last < offsets.length - 1; first = last) {
          while (offsets[last + 1] - offsets[first] <= CHUNK) last++;
          getAll(buffer.subarray(0, load(first, last)), visit);
        }
      },
      close: () => closeSync(descriptor),
    };
  },
});

const ndjson = withOffsets({
  put(record, buffer, at) {
    const size = buffer.utf8Write(JSON.stringify(record), at);
    buffer[at + size] = 10;
    return size + 1;
  },
  get: (buffer, size) => JSON.parse(buffer.utf8Slice(0, size)),
  getAll: parseLines,
});

function copyInto(buffer, at, bytes) {
  buffer.set(bytes, at);
  return bytes.length;
}

const cbor = new Encoder({ useRecords: false, mapsAsObjects: true, variableMapSize: false });
const cborX = withOffsets({
  put: (record, buffer, at) => copyInto(buffer, at, cbor.encode(record)),
  get: (buffer, size) => cbor.decode(buffer, size),
  getAll: (bytes, visit) => cbor.decodeMultiple(bytes, visit),
});

// Its key sets stay in memory, where a real program would have to store them too.
const packr = new Packr({ structures: [] });
const msgpackr = withOffsets({
  put: (record, buffer, at) => copyInto(buffer, at, packr.pack(record)),
  get: (buffer, size) => packr.unpack(buffer, size),
  getAll: (bytes, visit) => packr.unpackMultiple(bytes, (record) => void visit(record)),
});

const LMDB = {
  keyEncoding: 'uint32',
  sharedStructuresKey: 2 ** 32 - 1,
  noSubdir: true,
  mapSize: 2 ** 31,
};
const lmdb = {
  async write(file, records) {
    const db = openLmdb(file, LMDB);
    db.transactionSync(() => records.forEach((record, i) => db.putSync(i, record)));
    await db.close();
  },
  open(file, { fieldOf }) {
    const db = openLmdb(file, LMDB);
    return {
      at: (i) => db.get(i),
      field: (i) => fieldOf(db.get(i)),
      forEach: (visit) =>
        db
          .getRange({ start: 0, end: LMDB.sharedStructuresKey })
          .forEach(({ value }) => visit(value)),
      close: () => db.close(),
    };
  },
};

const sqlite = {
  write(file, records) {
    const db = new Database(file);
    db.pragma('journal_mode = OFF');
    db.exec('CREATE TABLE events (id INTEGER PRIMARY KEY, body BLOB)');
    const insert = db.prepare('INSERT INTO events VALUES (?, jsonb(?))');
    db.transaction(() => records.forEach((record, i) => insert.run(i, JSON.stringify(record))))();
    db.close();
  },
  open(file, { field }) {
    const db = new Database(file, { readonly: true });
    db.pragma('mmap_size = 2147418112');
    db.pragma('locking_mode = EXCLUSIVE');
    const select = (what, where = '') => db.prepare(`SELECT ${what} FROM events ${where}`).pluck();
    const one = select('json(body)', 'WHERE id = ?');
    const part = select(`body ->> '$.${field}'`, 'WHERE id = ?');
    return {
      at: (i) => JSON.parse(one.get(i)),
      field: (i) => part.get(i),
      forEach(visit) {
        for (const text of select('json(body)').iterate()) visit(JSON.parse(text));
      },
      close: () => db.close(),
    };
  },
};

export const OURS = {
  cborseek: cborseek(),
  'cborseek, stride 1': cborseek({ stride: 1 }),
  'cborseek, dictionary': cborseek({ dictionary: true }),
};

export const PEERS = {
  NDJSON: ndjson,
  'cbor-x': cborX,
  'msgpackr, records': msgpackr,
  LMDB: lmdb,
  SQLite: sqlite,
};
