// Servers on loopback: one of our own, which can misbehave, and nginx and MinIO where they are installed.
import { spawn, spawnSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { delimiter, join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { root } from './index.mjs';

/** `.ci/run` installs MinIO here, and Debian has nginx outside a user's path. */
const env = {
  ...process.env,
  PATH: [process.env.PATH, join(root, 'build/minio/bin'), '/usr/sbin'].join(delimiter),
};

/** Answers as a sound server does. `change` may alter the reply, which is sent unless it returns false. */
export function answer(request, response, bytes, change = () => {}) {
  const etag = `"${createHash('md5').update(bytes.subarray(-4096)).digest('hex')}"`;
  const [ranged, from, to] = /^bytes=(\d*)-(\d*)$/.exec(request.headers.range ?? '') ?? [];
  const start = from === '' ? Math.max(bytes.length - to, 0) : Number(from);
  const end = from === '' || to === '' ? bytes.length : Math.min(Number(to) + 1, bytes.length);
  const reply = { status: 200, headers: { etag }, body: bytes };
  if (ranged) Object.assign(reply, { status: 206, body: bytes.subarray(start, end) });
  if (ranged) reply.headers['content-range'] = `bytes ${start}-${end - 1}/${bytes.length}`;
  if (ranged && start >= end) Object.assign(reply, { status: 416, headers: {} });
  if ((request.headers['if-match'] ?? etag) !== etag)
    Object.assign(reply, { status: 412, body: '', headers: {} });
  if (change(reply) !== false) response.writeHead(reply.status, reply.headers).end(reply.body);
}

/** Returns a function that starts a server, which stops when the test file ends. */
export function servers() {
  const started = [];
  afterAll(() => started.forEach((server) => server.close().closeAllConnections()));
  return async (handle) => {
    const requests = [];
    const server = createServer((request, response) =>
      handle(request, response, requests.push(request)),
    );
    started.push(server);
    await once(server.listen(0, '127.0.0.1'), 'listening');
    return { origin: `http://127.0.0.1:${server.address().port}`, requests };
  };
}

/** As `describe`, for tests that need a program. Without it they are skipped, with a notice. */
export function describeWithProgram(program, define) {
  if (!spawnSync(program, ['-v'], { env }).error) return describe(program, define);
  process.stderr.write(`Skipping the tests against ${program}, which is not installed.\n`);
  return test.skip(program, () => {});
}

/** Starts a program on a free port, and waits until `readyPath` answers. */
export async function startProgram(program, argsFor, readyPath, more = {}) {
  const probe = createServer();
  await once(probe.listen(0, '127.0.0.1'), 'listening');
  const { port } = probe.address();
  await once(probe.close(), 'close');
  const child = spawn(program, argsFor(port), { env: { ...env, ...more }, stdio: 'ignore' });
  const origin = `http://127.0.0.1:${port}`;
  while (
    !(await fetch(origin + readyPath).then(
      ({ ok }) => ok,
      () => false,
    ))
  ) {
    if (child.exitCode !== null) throw new Error(`${program} ended with ${child.exitCode}`);
    await setTimeout(50);
  }
  return { origin, stop: () => Promise.all([once(child, 'exit'), child.kill()]) };
}
