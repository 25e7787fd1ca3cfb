// One row for each logger whose names `$time`, `$level` and `$message` know. Each row makes a record in
// the form that its source documents, with our own values.
import { writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { importJson, merge, openDataset, openSequence, Printer } from 'cborseek';
import pino from 'pino';
import winston from 'winston';
import { records } from '../../cli/support.mjs';
import { scratch } from '../../support/index.mjs';
import { loneLog } from '../../support/logs.mjs';

const iso = (ms) => new Date(ms).toISOString();
const inParis = (ms) => iso(ms + 3_600_000).replace('Z', '+01:00');

function byPino(ms, level, msg) {
  let line;
  pino({ level: 'debug', timestamp: () => `,"time":${ms}` }, { write: (text) => (line = text) })[
    level
  ](msg);
  return JSON.parse(line);
}

function byWinston(ms, level, message) {
  const { combine, timestamp, json } = winston.format;
  const format = combine(timestamp({ format: () => iso(ms) }), json());
  return JSON.parse(format.transform({ level, message })[Symbol.for('message')]);
}

const LOWER = ['debug', 'info', 'warn', 'error'];
const UPPER = ['DEBUG', 'INFO', 'WARN', 'ERROR'];
const LONG = ['DEBUG', 'INFO', 'WARNING', 'ERROR'];
const SERILOG = ['Debug', 'Information', 'Warning', 'Error'];
const SYSLOG = [7, 6, 4, 3];

/** The name, the source, its own spelling of four levels, and a record. */
const PRODUCERS = [
  ['pino', 'the library itself', LOWER, byPino],
  ['winston', 'the library itself', LOWER, byWinston],
  [
    'bunyan',
    'its README, "Core fields"',
    [20, 30, 40, 50],
    (ms, level, msg) => ({ name: 'app', level, msg, time: iso(ms), v: 0 }),
  ],
  [
    'zap',
    'NewProductionEncoderConfig',
    LOWER,
    (ms, level, msg) => ({ level, ts: ms / 1000, caller: 'main.go:1', msg }),
  ],
  [
    'zap in development',
    'NewDevelopmentEncoderConfig',
    UPPER,
    (ms, L, M) => ({ L, T: iso(ms + 3_600_000).replace('Z', '+0100'), C: 'main.go:1', M }),
  ],
  [
    'slog',
    'log/slog, JSONHandler and Level.String',
    ['DEBUG', 'INFO+1', 'WARN', 'ERROR+2'],
    (ms, level, msg) => ({ time: inParis(ms), level, msg }),
  ],
  [
    'logrus',
    'its README, JSONFormatter',
    ['debug', 'info', 'warning', 'error'],
    (ms, level, msg) => ({ level, msg, time: inParis(ms).replace('.000', '') }),
  ],
  [
    'zerolog',
    'its README, with TimeFormatUnix',
    LOWER,
    (ms, level, message) => ({ level, time: ms / 1000, message }),
  ],
  [
    'Serilog',
    'Serilog.Formatting.Json.JsonFormatter',
    SERILOG,
    (ms, Level, MessageTemplate) => ({
      Timestamp: inParis(ms).replace('.000', '.0000000'),
      Level,
      MessageTemplate,
    }),
  ],
  [
    'Serilog, compact',
    'Serilog.Formatting.Compact, which leaves out Information',
    SERILOG,
    (ms, level, text) => ({
      '@t': iso(ms),
      '@mt': text,
      '@l': level === 'Information' ? undefined : level,
    }),
  ],
  [
    'log4j',
    'the manual of Log4j 2, JsonLayout',
    UPPER,
    (ms, level, message) => ({
      instant: { epochSecond: ms / 1000, nanoOfSecond: 0 },
      thread: 'main',
      level,
      message,
    }),
  ],
  [
    'log4j in milliseconds',
    'the same, with includeTimeMillis',
    UPPER,
    (timeMillis, level, message) => ({ timeMillis, thread: 'main', level, message }),
  ],
  [
    'logback',
    'the README of logstash-logback-encoder, "Standard Fields"',
    UPPER,
    (ms, level, message) => ({
      '@timestamp': inParis(ms),
      '@version': '1',
      message,
      level,
      level_value: 20_000,
    }),
  ],
  [
    'Python',
    'logging, "LogRecord attributes"',
    LONG,
    (ms, levelname, message) => ({
      asctime: iso(ms).replace('T', ' ').replace('.000Z', ',000'),
      created: ms / 1000,
      levelname,
      message,
    }),
  ],
  [
    'Python by numbers',
    'logging, "Logging Levels"',
    [10, 20, 30, 40],
    (ms, levelno, msg) => ({ created: ms / 1000, levelno, msg }),
  ],
  [
    'ECS',
    'the specification of ecs-logging',
    LOWER,
    (ms, level, message) => ({ '@timestamp': iso(ms), 'log.level': level, message }),
  ],
  [
    'ECS, nested',
    'the ECS reference, "Log Fields"',
    LOWER,
    (ms, level, message) => ({ '@timestamp': iso(ms), log: { logger: 'app', level }, message }),
  ],
  [
    'OpenTelemetry',
    'the logs data model, in the JSON of OTLP',
    [5, 10, 13, 20],
    (ms, severityNumber, stringValue) => ({
      timeUnixNano: `${ms}000000`,
      severityNumber,
      body: { stringValue },
    }),
  ],
  [
    'journald',
    'systemd.journal-fields(7), and journalctl -o json',
    SYSLOG,
    (ms, level, MESSAGE) => ({
      __REALTIME_TIMESTAMP: `${ms}000`,
      PRIORITY: String(level),
      MESSAGE,
    }),
  ],
  [
    'GELF',
    "Graylog's payload specification",
    SYSLOG,
    (ms, level, text) => ({
      version: '1.1',
      host: 'a',
      short_message: text,
      timestamp: ms / 1000,
      level,
    }),
  ],
  [
    'MongoDB',
    'its manual, "Log Messages"',
    ['D2', 'I', 'W', 'E'],
    (ms, s, msg) => ({ t: { $date: inParis(ms) }, s, c: 'NETWORK', id: 1, ctx: 'listener', msg }),
  ],
  [
    'Google Cloud',
    'Cloud Logging, LogEntry',
    LONG,
    (ms, severity, textPayload) => ({ textPayload, timestamp: iso(ms), severity }),
  ],
  [
    'Google Cloud by numbers',
    'Cloud Logging, LogSeverity and structured logging',
    [100, 300, 400, 500],
    (ms, severity, message) => ({
      jsonPayload: { message },
      timestamp: { seconds: ms / 1000, nanos: 0 },
      severity,
    }),
  ],
  [
    'Monolog',
    'its doc/message-structure.md',
    [
      [100, 'DEBUG'],
      [200, 'INFO'],
      [300, 'WARNING'],
      [400, 'ERROR'],
    ],
    (ms, [level, name], message) => ({ message, level, level_name: name, datetime: inParis(ms) }),
  ],
];

const START = Date.UTC(2024, 2, 1, 12);
/** Enough for layouts to be learnt. */
const COUNT = 200;
const folder = dirname(loneLog(scratch()));
const fileOf = (name) => join(folder, `${name.replace(/\W+/g, '-')}.cbor`);
const expected = Array.from({ length: COUNT }, (_, n) => ({
  $time: new Date(START + 1000 * n),
  $level: LOWER[n % 4],
  $message: `event ${n}`,
}));

beforeAll(async () => {
  for (const [name, , levels, recordOf] of PRODUCERS) {
    const lines = expected.map(({ $time, $message }, n) =>
      JSON.stringify(recordOf($time.getTime(), levels[n % 4], $message)),
    );
    writeFileSync(`${fileOf(name)}.ndjson`, lines.join('\n'));
    await importJson(`${fileOf(name)}.ndjson`, fileOf(name));
  }
});

test.each(PRODUCERS.map((row) => row.slice(0, 2)))('%s, as in %s', async (name) => {
  const log = openSequence(fileOf(name));
  expect(await log.query({ select: ['$time', '$level', '$message'] }).toArray()).toEqual(expected);
  const query = log.query({ since: expected[150].$time, where: { $level: { $gte: 'warn' } } });
  expect([await query.count(), await query.diagnose()]).toEqual([26, []]);
  expect(log.bisect('$time', expected[77].$time)).toBe(77);
  expect(log.get(3, '$level')).toBe('error');
  const lines = Buffer.concat([...new Printer({ format: 'pretty' }).records(log)])
    .toString()
    .split('\n');
  expect(lines[199]).toMatch(/^2024-03-01T12:03:19\.000Z ERROR event 199/);
  log.close();
});

test('a folder of them all gives the right counts, and merges', async () => {
  const count = (...flags) => records(['count', folder, ...flags])[0] / PRODUCERS.length;
  expect(count('--since', '2024-03-01T12:02:30Z')).toBe(50);
  expect(count('-w', 'level>=warn')).toBe(100);
  expect(count('-w', 'level=error,debug', '--until', '2024-03-01 12:01')).toBe(30);

  const log = openDataset(folder);
  const queries = log
    .logs()
    .map(({ start, end }) => log.query({ start, end, select: ['$message'] }));
  const merged = [];
  for await (const { $message } of merge(queries)) merged.push($message);
  expect(merged).toEqual(expected.flatMap(({ $message }) => PRODUCERS.map(() => $message)));
  log.close();
});
