// Real queries on real logs, against plain JavaScript loops.
import { readFileSync } from 'node:fs';
import { buildIndex, openSequence } from 'cborseek';
import { coded, describeWithShared, shared } from '../support/index.mjs';
import { concat } from './variants.mjs';

function load(name) {
  const lines = readFileSync(shared('corpus', name), 'utf8').trimEnd().split('\n');
  const records = lines.map((line) => JSON.parse(line));
  return { records, log: openSequence(buildIndex(concat(records))) };
}

function tally(keys) {
  const counts = new Map();
  for (const key of keys) counts.set(key, (counts.get(key) ?? 0) + 1);
  return counts;
}

describeWithShared('corpus', 'queries on the corpus', () => {
  test('zeek-dns: a second of text times, dotted keys and arrays', async () => {
    const { records, log } = load('zeek-dns.ndjson');
    const seconds = tally(records.map(({ ts }) => `${ts.slice(0, 19)}Z`));
    const rows = await log.query().aggregate({ by: [{ path: 'ts', bucket: 1000 }] });
    expect(new Map(rows.map(({ ts, count }) => [ts.toJSON().replace('.000', ''), count]))).toEqual(
      seconds,
    );
    for (const [second, count] of [...seconds].slice(0, 20)) {
      const [$gte, $lt] = [new Date(second), new Date(Date.parse(second) + 1000)];
      expect(await log.query({ where: { ts: { $gte, $lt } } }).count()).toBe(count);
    }

    const where = { 'id.resp_p': 53, answers: { $contains: '.com' }, TTLs: { $gt: 60 } };
    const wanted = records.filter(
      (r) =>
        r['id.resp_p'] === 53 &&
        r.answers?.some((answer) => answer.includes('.com')) &&
        r.TTLs?.some((ttl) => ttl > 60),
    );
    expect(wanted.length).toBeGreaterThan(10);
    expect([...log.query({ where })]).toEqual(wanted);
  });

  test('earthquakes: newest first, with nulls and mixed numbers', async () => {
    const { records, log } = load('earthquakes.ndjson');
    const where = { 'properties.mag': { $gte: 4 }, 'properties.felt': { $ne: null } };
    const select = { id: 'id', depth: 'geometry.coordinates.2' };
    const wanted = records.filter(({ properties: p }) => p.mag >= 4 && p.felt !== null);
    expect(wanted.length).toBeGreaterThan(10);
    expect([...log.query({ where, select })]).toEqual(
      wanted.map(({ id, geometry }) => ({ id, depth: geometry.coordinates[2] })),
    );

    const time = new Date(records[700].properties.time - 1);
    expect(log.bisect('properties.time', time, { order: 'desc' })).toBe(
      records.findIndex(({ properties }) => properties.time <= time),
    );
    expect(() => log.bisect('properties.time', time)).toThrow(coded('ERR_NOT_SORTED'));
  });

  test('chrome-trace: microseconds, and totals by name', async () => {
    const { records, log } = load('chrome-trace.ndjson');
    const from = new Date(Math.floor(records[2000].ts / 1000));
    const query = log.query({ where: { ph: 'X', ts: { $gte: from } }, timeUnit: 'us' });
    const totals = {};
    for (const { ph, ts, name, dur = 0 } of records)
      if (ph === 'X' && ts >= from * 1000) totals[name] = (totals[name] ?? 0) + dur;
    const rows = await query.aggregate({ by: ['name'], fields: { total: { sum: 'dur' } } });
    expect(rows.length).toBeGreaterThan(3);
    expect(Object.fromEntries(rows.map(({ name, total }) => [name, total]))).toEqual(totals);
  });

  test('football: accented text', async () => {
    const { records, log } = load('football.ndjson');
    const where = { $or: [{ home_team: { $contains: 'é' } }, { division: { $startsWith: 'Ö' } }] };
    const wanted = records.filter((r) => r.home_team.includes('é') || r.division.startsWith('Ö'));
    const rows = await log.query({ where }).aggregate({ by: ['home_team'] });
    expect(rows.length).toBeGreaterThan(3);
    expect(new Map(rows.map((row) => [row.home_team, row.count]))).toEqual(
      tally(wanted.map((r) => r.home_team)),
    );
  });
});
