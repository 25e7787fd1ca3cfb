// Writes the rotated logs of three services, each in its own logger's style, for the guide's page on
// finding things on call. At 12:20 the database of the billing service runs out of connections.
// A second run replaces the three logs.
//
//   node incident.mjs FOLDER
import { join } from 'node:path';
import { createWriter } from 'cborseek';

const folder = process.argv[2] ?? 'shop';
const open = (name) =>
  createWriter(join(folder, name), { mode: 'overwrite', mkdir: true, rotate: { items: 1000 } });
const [gateway, billing, mailer] = ['gateway.cbor', 'billing.cbor', 'mailer.cbor'].map(open);

const NOON = Date.UTC(2025, 2, 4, 12);
const FAILS_FROM = NOON + 20 * 60_000;
const PATHS = ['/cart', '/search', '/checkout'];

for (let n = 0; n < 3600; n++) {
  const start = NOON + 500 * n;
  const request = `r${n}`;
  const path = PATHS[n % PATHS.length];
  const isCheckout = path === '/checkout';
  const fails = isCheckout && start >= FAILS_FROM && n % 2 === 0;
  const ms = (fails ? 400 : 20) + ((7 * n) % 23);

  // zap counts seconds, and names its levels.
  if (isCheckout) {
    const msg = fails ? `no free connection after ${ms - 10} ms` : `charged order ${n}`;
    billing.write({ level: fails ? 'error' : 'info', ts: (start + ms - 5) / 1000, msg, request });
  }
  // Python's logging, with an offset in its times.
  if (isCheckout) {
    mailer.write({
      asctime: new Date(start + ms + 3_600_010).toISOString().replace('Z', '+01:00'),
      levelname: fails ? 'WARNING' : 'INFO',
      message: fails ? `order ${n} has no receipt` : `sent receipt ${n}`,
      request,
    });
  }
  // pino counts milliseconds, and numbers its levels.
  const status = fails ? 502 : 200;
  gateway.write({
    level: fails ? 50 : 30,
    time: start + ms,
    msg: 'request completed',
    request,
    path,
    status,
    ms,
  });
}
for (const writer of [gateway, billing, mailer]) writer.close();
