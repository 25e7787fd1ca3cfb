// Four kinds of log, each about 250 MB as NDJSON, and what the suites ask of them.
import { writeFileSync } from 'node:fs';
import { event } from '../events.mjs';
import { corpus, COUNT, eventsInMemory, made, NO_STRIPES, range, writeLog } from './data.mjs';

const BYTES = 250 * COUNT;
const [MINUTE, DAY] = [60_000, 86_400_000];

/**
 * A public file, over and over. `renew(record, copy)` gives each copy later times and new ids, and
 * each record is an object of its own, as in a real log.
 */
function repeated(name, renew) {
  const lines = corpus(name)?.map((record) => JSON.stringify(record));
  if (!lines) return undefined;
  const count = Math.round((BYTES * lines.length) / lines.join('\n').length);
  const recordAt = (i) => {
    const record = JSON.parse(lines[i % lines.length]);
    renew(record, Math.floor(i / lines.length));
    return JSON.parse(JSON.stringify(record));
  };
  return { count, recordAt, records: () => range(count, recordAt) };
}

/** An id of the same length, which is the original in copy 0. */
const renewed = (id, copy) => (copy === 0 ? id : copy.toString(36).padStart(2, '_') + id.slice(2));

function renewZeek(record, copy) {
  for (const name of ['ts', '_write_ts']) {
    const later = new Date(Date.parse(record[name]) + copy * 5 * MINUTE);
    record[name] = later.toISOString().slice(0, 19) + record[name].slice(19);
  }
  record.uid = renewed(record.uid, copy);
  record.trans_id = (record.trans_id + copy * 7919) % 65536;
}

function renewEarthquake(record, copy) {
  const { properties } = record;
  for (const name of ['time', 'updated']) properties[name] += copy * 7 * DAY;
  const code = renewed(properties.code, copy);
  for (const name of ['url', 'detail', 'ids'])
    properties[name] = properties[name].replace(properties.code, code);
  [record.id, properties.code] = [properties.net + code, code];
}

/** Its times are microseconds since the machine started, and 0 in metadata. */
function renewTraceEvent(record, copy) {
  for (const name of ['ts', 'tts']) if (record[name]) record[name] += copy * 10_000_000;
  if (record.id) record.id += copy.toString(16).padStart(3, '0');
}

/**
 * - `field` is a number in every record.
 * - `equal` and `contained` are text that at most 1% of the records have, and only in that field, so
 *   that ripgrep counts the same.
 * - `time` is a path and the width of a histogram's bars, which is in its own unit for a number.
 * - `many` has hundreds of thousands of values, and `listed` is an array with one of its elements.
 */
const KINDS = {
  events: () => ({
    count: COUNT,
    recordAt: event,
    records: eventsInMemory,
    digest: (record) => (record.ts % 1000) + record.http.path.length + record.tags.length,
    field: 'http.status',
    equal: ['trace', event(COUNT >> 1).trace],
    contained: ['msg', 'deadlock'],
    pattern: 'deadlock\\s+\\w+',
    common: ['level', 'info'],
    above: ['http.ms', 30],
    group: 'service',
    time: ['ts', MINUTE],
    many: 'user',
    listed: ['tags', 'retry'],
  }),
  zeek: (data = repeated('zeek-dns.ndjson', renewZeek)) =>
    data && {
      ...data,
      digest: (record) => record.trans_id + record.uid.length,
      field: 'trans_id',
      equal: ['uid', 'CqKst53mF3det3eDV9'],
      contained: ['query', 'oompa'],
      pattern: 'oompa\\w*\\.',
      common: ['rcode_name', 'NOERROR'],
      above: ['rtt', 0.001],
      group: 'qtype_name',
      time: ['ts', MINUTE],
      many: 'uid',
      listed: ['answers', '134.71.3.16'],
    },
  earthquakes: (data = repeated('earthquakes.ndjson', renewEarthquake)) =>
    data && {
      ...data,
      digest: (record) => record.properties.sig + record.geometry.coordinates.length,
      field: 'properties.sig',
      equal: ['id', 'ci37868143'],
      contained: ['properties.place', 'Japan'],
      pattern: ',\\s+Japan\\b',
      common: ['properties.status', 'reviewed'],
      above: ['properties.mag', 2],
      group: 'properties.net',
      time: ['properties.time', DAY],
      many: 'properties.code',
      listed: ['geometry.coordinates', 10],
    },
  trace: (data = repeated('chrome-trace.ndjson', renewTraceEvent)) =>
    data && {
      ...data,
      digest: (record) => record.tid + record.name.length,
      field: 'tid',
      equal: ['id', `${corpus('chrome-trace.ndjson').find(({ id }) => id?.length > 8).id}001`],
      contained: ['name', 'TimerFire'],
      pattern: 'Timer\\w+',
      common: ['ph', 'X'],
      above: ['dur', 30],
      group: 'cat',
      time: ['ts', 10_000_000],
      many: 'tts',
      listed: ['args.data.clip', 0],
    },
};

export const KIND_NAMES = Object.keys(KINDS);

/** A function that gives a record's value at a dotted path. */
export const getterOf = (path) =>
  new Function('record', `return record.${path.replaceAll('.', '?.')}`);

/** Nothing, with a notice, if its data is absent. */
export function kindOf(name) {
  const kind = KINDS[name]();
  return kind && { ...kind, fieldOf: getterOf(kind.field) };
}

/** The kind as a log with no stripes, and as NDJSON. */
export function filesOf(name, kind) {
  let records;
  const log = made(`bare-${name}.cbor`, (file) =>
    writeLog(file, (records ??= kind.records()), NO_STRIPES),
  );
  const lines = made(`${name}.ndjson`, (file) =>
    writeFileSync(
      file,
      (records ??= kind.records()).map((one) => `${JSON.stringify(one)}\n`).join(''),
    ),
  );
  return { log, lines };
}
