// Three kinds of log, each about 250 MB as NDJSON, and what the suites ask of them.
import { writeFileSync } from 'node:fs';
import { event } from '../events.mjs';
import { corpus, COUNT, eventsInMemory, made, range, writeLog } from './data.mjs';

const BYTES = 250 * COUNT;

/** A public file, over and over. Each record is an object of its own, as in a real log. */
function repeated(name) {
  const lines = corpus(name)?.map((record) => JSON.stringify(record));
  if (!lines) return undefined;
  const count = Math.round((BYTES * lines.length) / lines.join('\n').length);
  return { count, records: () => range(count, (i) => JSON.parse(lines[i % lines.length])) };
}

/**
 * `field` is a number in every record. `equal` and `contained` are text that at most 1% of the
 * records have, and only in that field, so that ripgrep counts the same. Filters come with their SQL.
 */
const KINDS = {
  events: () => ({
    count: COUNT,
    records: eventsInMemory,
    digest: (record) => (record.ts % 1000) + record.http.path.length + record.tags.length,
    field: 'http.status',
    fieldOf: (record) => record.http.status,
    equal: ['trace', event(COUNT >> 1).trace],
    contained: ['msg', 'deadlock'],
    pattern: 'deadlock\\s+\\w+',
    common: ['level', 'info'],
    atLeast: ['http.status', 500],
    group: ['service', 'http.ms'],
  }),
  zeek: (data = repeated('zeek-dns.ndjson')) =>
    data && {
      ...data,
      digest: (record) => record.trans_id + record.uid.length,
      field: 'trans_id',
      fieldOf: (record) => record.trans_id,
      equal: ['uid', 'CqKst53mF3det3eDV9'],
      contained: ['query', 'oompa'],
      pattern: 'oompa\\w*\\.',
      common: ['qtype_name', 'A'],
      atLeast: ['rtt', 0.001],
      group: ['qtype_name', 'rtt'],
    },
  earthquakes: (data = repeated('earthquakes.ndjson')) =>
    data && {
      ...data,
      digest: (record) => record.properties.sig + record.geometry.coordinates.length,
      field: 'properties.sig',
      fieldOf: (record) => record.properties.sig,
      equal: ['id', 'ci37868143'],
      contained: ['properties.place', 'Japan'],
      pattern: ',\\s+Japan\\b',
      common: ['properties.status', 'reviewed'],
      atLeast: ['properties.mag', 2],
      group: ['properties.net', 'properties.mag'],
    },
};

export const KIND_NAMES = Object.keys(KINDS);

/** Nothing, with a notice, if its data is absent. */
export const kindOf = (name) => KINDS[name]();

/** The kind as a log with default settings, and as NDJSON. */
export function filesOf(name, kind) {
  let records;
  const log = made(`${name}.cbor`, (file) => writeLog(file, (records ??= kind.records())));
  const lines = made(`${name}.ndjson`, (file) =>
    writeFileSync(
      file,
      (records ??= kind.records()).map((one) => `${JSON.stringify(one)}\n`).join(''),
    ),
  );
  return { log, lines };
}
