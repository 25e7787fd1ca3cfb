// Compiled by types.test.mjs, and never run.
import type { Level, Where } from 'cborseek';
import { createWriter, openSequence, Raw, type Sequence } from 'cborseek';

interface Event {
  ts: number;
  at: Date;
  level: 'info' | 'error';
  user?: number;
  http: { path: string; ms: number };
  'id.host': string;
  spans: { name: string }[];
}

type Same<A, B> =
  (<T>() => T extends A ? 1 : 2) extends <T>() => T extends B ? 1 : 2 ? true : false;
declare function rowsAre<Wanted>(): <Found>(
  rows: Iterable<Found>,
  ...proof: Same<Found, Wanted> extends true ? [] : [never]
) => void;

const log = openSequence<Event>('events.cbor');
export const loose: Sequence = log;

rowsAre<Event>()(log.query());
rowsAre<Event[]>()(
  log.query({ where: { 'http.ms': { $gt: 1 }, $or: [{ user: null }] } }).batches(),
);
rowsAre<{ ts: number; 'http.path': string; 'id.host': string }>()(
  log.query({ select: ['ts', 'http.path', 'id.host'] }),
);
rowsAre<{ path: string; user?: number }>()(
  log.query({ select: { path: '/http/path', user: 'user' } }),
);
rowsAre<{ user: number | null }>()(log.query({ select: ['user'], missing: null }));
rowsAre<{ first?: string | undefined; all?: string[] | undefined }>()(
  log.query({ select: { first: 'spans.0.name', all: 'spans.name' } }),
);
rowsAre<[position: number, row: { ts: number }]>()(log.query({ select: ['ts'] }).entries());
rowsAre<{ $time?: Date | undefined; $level?: Level | undefined }>()(
  log.query({
    where: { $level: { $gte: 'warn' } } satisfies Where<Event>,
    select: ['$time', '$level'],
  }),
);
rowsAre<{ anything?: unknown }>()(loose.query({ select: ['anything'] }));

rowsAre<number | undefined>()([log.get(0, 'http.ms')]);
rowsAre<string | undefined>()(log.getMany([0], 'spans.0.name'));
rowsAre<boolean | undefined>()([log.get<boolean>(0, 'flag')]);
export const untyped: string | undefined = loose.get(0, 'anything');

const writer = createWriter<Event>('copy.cbor', { rotate: undefined, mode: undefined });
writer.write(new Raw(Uint8Array.of(0xa0)));
writer.write(log.cursor(0)!);
// @ts-expect-error It is no event.
writer.write({ ts: 1 });
log.query({ end: undefined, where: undefined, signal: undefined });

rowsAre<{ count: number }>()(await log.query().aggregate({}));
rowsAre<{ level: 'info' | 'error'; minute: Date; n: number; slowest: number | null }>()(
  await log.query({ select: ['ts'] }).aggregate({
    by: ['level', { path: 'at', bucket: 60_000, as: 'minute' }],
    fields: { n: 'count', slowest: { max: 'http.ms' } },
  }),
);

// @ts-expect-error The check itself can fail.
rowsAre<{ ts: string }>()(log.query({ select: ['ts'] }));
// @ts-expect-error There is no such metric.
await log.query().aggregate({ fields: { n: { avg: 'ts' } } });

interface Request {
  level: string;
  at: Date;
  http: { ms: number; headers: Record<string, string> };
  items?: { sku: string }[];
}
const checked = {
  level: /warn/,
  $or: [
    { 'http.ms': { $gt: 5 } },
    { 'items.sku': 'a' },
    { 'items.0.sku': 'a' },
    { 'http.headers.any': 'b' },
    { '/x': 1 },
  ],
} satisfies Where<Request>;
export const widened: Where = checked;
// @ts-expect-error A misspelt path.
export const misspelt = { 'http.mss': 1 } satisfies Where<Request>;
// @ts-expect-error A date has no fields.
export const inDate = { $not: { 'at.getTime': 1 } } satisfies Where<Request>;
