// Ten ordinary questions about one kind of log. Each is a query, its SQL, and the part of their
// rows that must agree.
import { range } from './data.mjs';
import { getterOf } from './kinds.mjs';

const literal = (value) => JSON.stringify(value).replaceAll('"', "'");
const column = (name) => (rows) => rows.map((row) => Number(row[name]));
const sorted = (name) => (rows) => column(name)(rows).sort((a, b) => a - b);
const length = (rows) => rows.length;

const rows = (spec) => (log) => log.query(spec).toArray();
const groups = (spec, where) => (log) => log.query({ where }).aggregate(spec);
const count = (where) => async (log) => [{ n: await log.query({ where }).count() }];

/** The times between which the 1,000 records in the middle lie. */
function middleWindow({ count, recordAt, time: [path] }) {
  const timeOf = getterOf(path);
  const times = range(count, (i) => timeOf(recordAt(i))).sort((a, b) => (a > b) - (a < b));
  const bounds = [times[count >> 1], times[(count >> 1) + 1000]];
  return bounds.map((bound) => (typeof bound === 'string' ? new Date(bound) : bound));
}

/** `table` is the name of the log in SQL. */
export function questionsOf(kind, table) {
  const { equal, common, above, group, many, listed } = kind;
  const [[time, width], [measure]] = [kind.time, above];
  const [from, to] = middleWindow(kind);
  const isSpelled = from instanceof Date;
  const bar = isSpelled
    ? `time_bucket(INTERVAL ${width} MILLISECOND, ${time}::TIMESTAMP)`
    : `${time} // ${width}`;
  // Where records differ too much, DuckDB keeps a part of each as JSON.
  const list = `${listed[0]}::${typeof listed[1] === 'string' ? 'VARCHAR' : 'DOUBLE'}[]`;
  const isCommon = { [common[0]]: common[1] };
  const IS_COMMON = `${common[0]} = ${literal(common[1])}`;
  const n = 'count';

  return {
    'One id': {
      ask: rows({ where: { [equal[0]]: equal[1] } }),
      sql: `FROM ${table} WHERE ${equal[0]} = ${literal(equal[1])}`,
      answerOf: length,
    },
    'A window': {
      ask: rows({ where: { [time]: { $gte: from, $lt: to } } }),
      sql: `FROM ${table} WHERE ${time} >= ${literal(from)} AND ${time} < ${literal(to)}`,
      answerOf: length,
    },
    'A group': {
      ask: groups({ by: [group], fields: { n } }),
      sql: `SELECT ${group}, count(*) AS n FROM ${table} GROUP BY ALL`,
      answerOf: sorted('n'),
    },
    'Two conditions': {
      ask: count({ ...isCommon, [measure]: { $gt: above[1] } }),
      sql: `SELECT count(*) AS n FROM ${table} WHERE ${IS_COMMON} AND ${measure} > ${above[1]}`,
      answerOf: column('n'),
    },
    'A histogram': {
      ask: groups({ by: [{ path: time, bucket: width }, common[0]], fields: { n } }),
      sql: `SELECT ${bar}, ${common[0]}, count(*) AS n FROM ${table} GROUP BY ALL`,
      answerOf: sorted('n'),
    },
    'A p99': {
      ask: groups({ by: [group], fields: { p99: { quantile: measure, q: 0.99 } } }, isCommon),
      sql: `SELECT ${group}, quantile_disc(${measure}, 0.99) AS p99 FROM ${table} WHERE ${IS_COMMON} GROUP BY ALL`,
      answerOf: sorted('p99'),
    },
    'Many groups': {
      ask: groups({ by: [many], fields: { n }, orderBy: { n: 'desc' }, limit: 10 }),
      sql: `SELECT ${many}, count(*) AS n FROM ${table} GROUP BY ALL ORDER BY n DESC LIMIT 10`,
      answerOf: column('n'),
    },
    Distinct: {
      ask: groups({ by: [group], fields: { n: { distinct: many } } }),
      sql: `SELECT ${group}, count(DISTINCT ${many}) AS n FROM ${table} GROUP BY ALL`,
      answerOf: sorted('n'),
    },
    'The top ten': {
      ask: rows({ orderBy: { [measure]: 'desc' }, limit: 10 }),
      sql: `FROM ${table} ORDER BY ${measure} DESC LIMIT 10`,
      answerOf: (found) => found.map((row) => Number(valueAt(row, measure))),
    },
    'A list': {
      ask: count({ [listed[0]]: listed[1] }),
      sql: `SELECT count(*) AS n FROM ${table} WHERE list_contains(${list}, ${literal(listed[1])})`,
      answerOf: column('n'),
    },
  };
}

/** DuckDB keeps the members of a struct in `entries`. */
const valueAt = (row, path) =>
  path.split('.').reduce((value, key) => (value.entries ?? value)[key], row);
