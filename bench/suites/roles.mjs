// `$time` and `$level` beside the plain paths that they stand for, and the patterns of messages beside
// DuckDB on the NDJSON. The events are written as zap names its fields, and as pino does.
import { openSequence } from '../../dist/bundle/index.js';
import { event } from '../events.mjs';
import { compare, timeAgainst, worstOf } from '../harness/comparison.mjs';
import { COUNT, eventLines, events, made, writeLog } from '../harness/data.mjs';
import { race, repeated } from '../harness/measure.mjs';
import { costGoal, speedGoal, table, timings } from '../harness/report.mjs';
import { openLines } from '../peers/duckdb.mjs';

const PINO = { debug: 20, info: 30, warn: 40, error: 50 };

const LOGGERS = {
  'ts, names': {
    time: 'ts',
    recordOf: (record) => record,
    error: 'error',
    grave: { $in: ['warn', 'error'] },
  },
  'time, numbers': {
    time: 'time',
    recordOf: ({ ts, level, ...rest }) => ({ level: PINO[level], time: ts, ...rest }),
    error: 50,
    grave: { $gte: 40 },
  },
  'timestamp as text': {
    time: 'timestamp',
    recordOf: ({ ts, ...rest }) => ({ ...rest, timestamp: new Date(ts).toISOString() }),
    error: 'error',
    grave: { $in: ['warn', 'error'] },
  },
};

const timeAt = (share) => new Date(event(Math.floor(share * COUNT)).ts);
const window = { $gte: timeAt(0.5), $lt: timeAt(0.51) };

function* written({ recordOf }) {
  for (const record of events()) yield recordOf(record);
}

/** Each job is given the paths of the time and the level, and two conditions on the level. */
const JOBS = {
  'A window': (log, { time }) => log.query({ where: { [time]: window } }).count(),
  'A histogram': (log, { time }) =>
    log.query().aggregate({ by: [{ path: time, ms: 60_000, as: 'at' }] }),
  'Warnings and worse': (log, { level, grave }) => log.query({ where: { [level]: grave } }).count(),
  Errors: (log, { level, error }) => log.query({ where: { [level]: error } }).count(),
  'A count by level': async (log, { level }) =>
    (await log.query().aggregate({ by: [level], orderBy: 'count' })).map(({ count }) => count),
};
const ROLES = { time: '$time', level: '$level', grave: { $gte: 'warn' }, error: 'error' };

const rows = [];
for (const summarized of [false, true]) {
  const cells = Object.fromEntries(Object.keys(JOBS).map((job) => [job, []]));
  for (const [name, logger] of Object.entries(LOGGERS)) {
    const summarize = summarized ? [logger.time, 'level'] : [];
    const file = made(`roles-${logger.time}-${summarized}.cbor`, (path) =>
      writeLog(path, written(logger), { summarize }),
    );
    const costs = [];
    for (const [job, ask] of Object.entries(JOBS)) {
      const asking = (paths) =>
        repeated(summarized ? 10 : 1, async () => {
          const log = openSequence(file);
          const answer = await ask(log, paths);
          log.close();
          return answer;
        });
      const { role, plain } = await race(
        { role: asking(ROLES), plain: asking({ ...logger, level: 'level' }) },
        { per: summarized ? 10 : 1, rounds: 21 },
      );
      cells[job].push(timeAgainst(role, plain));
      costs.push(compare(role, plain));
    }
    costGoal(
      `${name}${summarized ? ', with summaries' : ''}: the worst query, against the plain path`,
      worstOf(costs),
      1.2,
    );
  }
  rows.push(
    ...Object.entries(cells).map(([job, row]) => [
      summarized ? `${job}, with summaries` : job,
      ...row,
    ]),
  );
}
table(['With `$time` or `$level`, against the plain path', ...Object.keys(LOGGERS)], rows);

const { prepare } = await openLines(eventLines());
const statement = await prepare(
  String.raw`SELECT regexp_replace(msg, '\w*\d\w*', '#', 'g') AS pattern, count(*)::INT AS count FROM lines GROUP BY ALL ORDER BY pattern`,
);
const patterns = await race({
  cborseek: async () => {
    const log = openSequence(made('roles-ts-false.cbor'));
    const groups = await log
      .query()
      .aggregate({ by: [{ path: '$message', pattern: true, as: 'pattern' }] });
    log.close();
    return groups;
  },
  'DuckDB on NDJSON': statement,
});
timings({ 'Messages by pattern': patterns });
speedGoal(
  'Messages by pattern, against DuckDB',
  compare(patterns.cborseek, patterns['DuckDB on NDJSON']),
  3,
);
