// How loggers and databases write 2024-03-01T13:00:00Z, each with what says so.
import { Tagged } from 'cborseek';

export const BASE = Date.UTC(2024, 2, 1, 13);
const SECONDS = BASE / 1000;

/** `[source, value, milliseconds past BASE]`. */
export const ZONED = [
  ['RFC 3339', '2024-03-01T13:00:00Z', 0],
  ['RFC 3339, section 5.6, note', '2024-03-01 14:00:00.123+01:00', 123],
  ["zap's ISO8601TimeEncoder", '2024-03-01T08:00:00.123-0500', 123],
  ["log4j's ISO8601_OFFSET_DATE_TIME_HHCMM", '2024-03-01T15:00:00,833+02:00', 833],
  ["PostgreSQL's %m in log_line_prefix", '2024-03-01 13:00:00.123 UTC', 123],
  ["PostgreSQL's timestamptz", '2024-03-01 14:00:00.5+01', 500],
  ["Ruby's Time#to_s, Serilog's file template", '2024-03-01 08:00:00.123 -05:00', 123],
  ["Go's Time.String", '2024-03-01 08:00:00.123 -0500 EST m=+0.000012', 123],
  ["Go's Time.String in a zone with no name", '2024-03-01 16:00:00 +0300 +03', 0],
  ["RFC 9557, Java's ZonedDateTime", '2024-03-01T14:00+01:00[Europe/Paris]', 0],
  ['RFC 9557 with a calendar', '2024-03-01T13:00:00Z[UTC][u-ca=iso8601]', 0],
  [".NET's round-trip format", '2024-03-01T13:00:00.1230000+00:00', 123],
  ["ISO 8601's basic format, AWS's X-Amz-Date", '20240301T130000Z', 0],
  ["ISO 8601's week date", '2024-W09-5T13:00:00Z', 0],
  ["ISO 8601's ordinal date", '2024-061T13:00Z', 0],
  ["ISO 8601's end of a day", '2024-02-29T24:00-13:00', 0],
  ["RFC 9110's Date header", 'Fri, 01 Mar 2024 13:00:00 GMT', 0],
  ['RFC 5322', '1 Mar 2024 14:00 +0100', 0],
  ["nginx's $time_local", '01/Mar/2024:08:00:00 -0500', 0],
  ["Apache's %t", '[01/Mar/2024:13:00:00 +0000]', 0],
  [
    "JavaScript's Date#toString",
    'Fri Mar 01 2024 14:00:00 GMT+0100 (Central European Standard Time)',
    0,
  ],
  ["date(1), Go's UnixDate", 'Fri Mar  1 13:00:00 UTC 2024', 0],
  ["Go's RubyDate", 'Fri Mar 01 08:00:00 -0500 2024', 0],
  ["zap's default ts", SECONDS + 0.123, 123],
  ['Unix time', SECONDS, 0],
  ["pino's time", BASE + 123, 123],
  ["Chrome's trace events", (BASE + 123) * 1000, 123],
  ["OpenTelemetry's time_unix_nano", BigInt(BASE + 123) * 1_000_000n, 123],
  ["journalctl's __REALTIME_TIMESTAMP", `${BASE + 123}000`, 123],
  ["OTLP's JSON, Loki", `${BASE + 123}000000`, 123],
  ["nginx's $msec", `${SECONDS}.123`, 123],
  ["mongod's log", { $date: '2024-03-01T14:00:00.123+01:00' }, 123],
  ["MongoDB's canonical Extended JSON", { $date: { $numberLong: String(BASE + 123) } }, 123],
  ["MongoDB's Extended JSON v1", { $date: BASE + 123 }, 123],
  ["Protobuf's Timestamp", { seconds: String(SECONDS), nanos: 123_000_000 }, 123],
  ["Protobuf's Timestamp on a whole second", { seconds: SECONDS }, 0],
  ["Firestore's Timestamp", { _seconds: SECONDS, _nanoseconds: 123_000_000 }, 123],
  ["serde's SystemTime", { secs_since_epoch: SECONDS, nanos_since_epoch: 123_000_000 }, 123],
  ["log4j's JsonLayout", { epochSecond: SECONDS, nanoOfSecond: 123_000_000 }, 123],
  ["Jackson's Instant, a decimal", new Tagged(4, [-9, BigInt(BASE + 123) * 1_000_000n]), 123],
  ['RFC 8949, tag 1', new Date(BASE + 123), 123],
  [
    'RFC 9581',
    new Tagged(
      1001,
      new Map([
        [1, SECONDS],
        [-6, 123_000],
      ]),
    ),
    123,
  ],
  ['RFC 8943, tag 1004', new Tagged(1004, '2024-03-01'), -13 * 3_600_000],
  ['RFC 8943, tag 100', new Tagged(100, 19_783), -13 * 3_600_000],
  ["SQL's DATE", '2024-03-01', -13 * 3_600_000],
];

/** As the clocks of Paris showed it. */
export const ZONELESS = [
  ["Python's logging", '2024-03-01 14:00:00,123', 123],
  ["Python's datetime.isoformat", '2024-03-01T14:00:00.123000', 123],
  ["MySQL's DATETIME, SQLite", '2024-03-01 14:00:00', 0],
  ["Go's log, nginx's error log", '2024/03/01 14:00:00', 0],
  ["Redis's log", '01 Mar 2024 14:00:00.123', 123],
  ["Tomcat's OneLineFormatter", '01-Mar-2024 14:00:00.123', 123],
  ["java.util.logging's SimpleFormatter", 'Mar 01, 2024 2:00:00 PM', 0],
  ["ctime, Apache's error log", '[Fri Mar 01 14:00:00.123000 2024]', 123],
];

export const NO_TIMES = [
  ...['01/03/2024 13:00:00 +0000', '03/01/2024', '01.03.2024 13:00', 'Mar  1 13:00:00'],
  ...['2024-03-01 13:00:00 CST', 'Fri Mar 01 13:00:00 IST 2024', '2024-02-30T13:00:00Z'],
  ...['2024-03-01T25:00Z', '2024-03-01T13:00:00Z and more', '2023-W53-1T00:00Z', '20240301', '200'],
  { seconds: 90, nanos: 0 },
  { seconds: SECONDS, minutes: 1 },
  { $date: BASE, other: 1 },
];
