// Servers that behave as some real ones do.
import { execFile } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { inspect, promisify } from 'node:util';
import zlib, { gzipSync } from 'node:zlib';
import { download, openRemote } from 'cborseek/remote';
import { redirected } from '../../dist/remote/request.js';
import { parseLines, startCborseek } from '../support/cli.mjs';
import { coded, root, scratch } from '../support/index.mjs';
import { recordsOf } from '../support/logs.mjs';
import { answer, servers } from '../support/servers.mjs';
import { errors, events, expectEvents, writeEvents } from './support.mjs';

const newFile = scratch();
const serve = servers();
let plain, compressed;
beforeAll(async () => ({ plain, compressed } = await writeEvents(newFile())));

/** A server of the events. `change(reply, request, n, response)` may alter its nth reply. */
const serveEvents = (change = () => {}, bytes = () => compressed) =>
  serve((request, response, n) =>
    answer(request, response, bytes(), (reply) => change(reply, request, n, response)),
  );
const whole = (reply, body = compressed) =>
  void Object.assign(reply, { status: 200, headers: {}, body });
const refusal = (reply, status, body = '', headers = {}) =>
  void Object.assign(reply, { status, body, headers });

test.each([
  ['is sound', () => {}],
  ['refuses HEAD', (reply, { method }) => void (method !== 'GET' && refusal(reply, 403))],
  [
    'ignores suffix ranges',
    (reply, { headers }) => void (headers.range.includes('=-') && whole(reply)),
  ],
  [
    'refuses suffix ranges',
    (reply, { headers }) => void (headers.range.includes('=-') && refusal(reply, 400)),
  ],
  ['sends ETags with no quotes', (reply) => void (reply.headers.etag = 'abc')],
  ['sends weak ETags', (reply) => void (reply.headers.etag = 'W/"abc"')],
  ['answers 503 now and then', (reply, _, n) => void (n % 4 === 1 && refusal(reply, 503))],
  ...['', 'aws-chunked'].map((coding) => [
    `states the coding '${coding}'`,
    (reply) => void (reply.headers['content-encoding'] = coding),
  ]),
  ['stalls once', (_reply, _request, n) => n !== 3],
  [
    'cuts connections',
    (reply, _, n, response) =>
      n % 4 !== 0 ||
      (response
        .writeHead(reply.status, reply.headers)
        .write(reply.body.subarray(0, 9), () => response.destroy()),
      false),
  ],
  [
    'ends a reply early',
    (reply, _, n) => void (n === 3 && (reply.body = reply.body.subarray(0, 9))),
  ],
  [
    'gives at most 100 KB at once',
    (reply) => {
      const start = Number(/\d+/.exec(reply.headers['content-range']));
      reply.body = reply.body.subarray(0, 100_000);
      reply.headers['content-range'] =
        `bytes ${start}-${start + reply.body.length - 1}/${compressed.length}`;
    },
  ],
])('one that %s is read in parts', async (_, change) => {
  const { origin } = await serveEvents(change);
  await expectEvents(
    await openRemote(`${origin}/events.cbor.zst`, {
      timeoutMs: 1500,
      onDownload: (_file, reason) => expect(reason).toBe('none'),
    }),
  );
});

test.each([
  ['answers a range with the whole body', (reply) => whole(reply)],
  ['answers 206 with no Content-Range', (reply) => void delete reply.headers['content-range']],
  [
    'compresses its replies',
    (reply) =>
      void Object.assign(reply, {
        body: gzipSync(reply.body),
        headers: { ...reply.headers, 'content-encoding': 'gzip' },
      }),
  ],
])('from one that %s, the file is fetched whole', async (_, change) => {
  const [{ origin }, said] = [await serveEvents(change), []];
  await expectEvents(
    await openRemote(origin, { onDownload: (_file, reason) => said.push(reason) }),
  );
  expect(said).toEqual(['its server gives no ranges']);
});

test.each([
  ['has a shorter file by now', 'ERR_FILE_CHANGED', (reply) => refusal(reply, 416)],
  ['has deleted it', 'ERR_FILE_CHANGED', (reply) => refusal(reply, 404)],
  [
    'has another version, and ignores If-Match',
    'ERR_FILE_CHANGED',
    (reply) => void (reply.headers.etag = '"other"'),
  ],
  [
    'shifts its ranges',
    'ERR_REMOTE',
    (reply) =>
      void (reply.headers['content-range'] = `bytes 1-${reply.body.length}/${compressed.length}`),
  ],
  [
    'sends more than the range',
    'ERR_REMOTE',
    (reply) => void (reply.body = Buffer.concat([reply.body, reply.body])),
  ],
  ['turns to whole bodies', 'ERR_REMOTE', (reply) => whole(reply)],
  ['stays at 503', 'ERR_REMOTE', (reply) => refusal(reply, 503)],
  ['stays silent', 'ERR_REMOTE', () => false],
])('one that %s gives an error, with no secret in it', async (_, code, change) => {
  let isOpen = false;
  const { origin } = await serveEvents((reply) => (isOpen ? change(reply) : true));
  const log = await openRemote(
    `${origin.replace('//', '//me:hunter2@')}/x?X-Amz-Signature=hunter2`,
    { retries: 1, timeoutMs: 700 },
  );
  isOpen = true;
  const error = await log.at(100).catch((thrown) => thrown);
  expect(error).toEqual(coded(code, { file: `${origin}/x` }));
  expect(inspect(error)).not.toContain('hunter2');
  log.close();
});

test('a file that is stored with the coding zstd is read whole, or refused', async () => {
  const { origin } = await serveEvents(
    (reply) => void (reply.headers['content-encoding'] = 'zstd'),
  );
  const opening = openRemote(origin, { onDownload() {} });
  if ('createZstdDecompress' in zlib) await expect(opening).rejects.toEqual(coded('ERR_REMOTE'));
  else await expectEvents(await opening);
});

test('it waits as long as Retry-After says', async () => {
  let from;
  const { origin } = await serveEvents((reply) => {
    from ??= Date.now() + 950;
    if (Date.now() < from) refusal(reply, 429, '', { 'retry-after': '1' });
  });
  await expectEvents(await openRemote(origin, { retries: 1 }));
});

test('a download that is cut again and again goes on from there', async () => {
  const { origin } = await serveEvents((reply, _request, _n, response) => {
    if (reply.body.length <= 200_000) return true;
    response
      .writeHead(reply.status, { ...reply.headers, 'content-length': reply.body.length })
      .write(reply.body.subarray(0, 200_000), () => response.socket.end());
    return false;
  });
  const file = newFile();
  await download(origin, file, { retries: 1 });
  expect(readFileSync(file).equals(compressed)).toBe(true);
});

test.each(['plain', 'compressed'])(
  'a %s reply with no length counts only if it ends with its index',
  async (form) => {
    const bytes = { plain, compressed }[form];
    const open = async (body) => {
      const { origin } = await serve(({ socket }) =>
        socket.end(Buffer.concat([Buffer.from('HTTP/1.0 200 OK\r\n\r\n'), body])),
      );
      return openRemote(origin, { onDownload() {} });
    };
    await expectEvents(await open(bytes));
    await expect(open(bytes.subarray(0, bytes.length >> 1))).rejects.toEqual(coded('ERR_REMOTE'));
  },
);

test('a replaced file is never mixed with the first, and an empty one has no records', async () => {
  let bytes = plain;
  const { origin } = await serveEvents(undefined, () => bytes);
  const log = await openRemote(origin);
  bytes = compressed;
  await expect(log.query().toArray()).rejects.toEqual(coded('ERR_FILE_CHANGED'));
  log.close();
  bytes = Buffer.alloc(0);
  expect((await openRemote(origin, { onDownload() {} })).length).toBe(0);
});

test('no secret follows a redirect to another origin', async () => {
  const other = await serveEvents();
  const first = await serve(({ url }, response) =>
    response.writeHead(302, { location: `${other.origin}${url}&part=1` }).end(),
  );
  const log = await openRemote(`${first.origin}/x?sig=hunter2`, {
    headers: { authorization: 'hunter2', 'x-key': 'hunter2' },
  });
  await log.at(5);
  log.close();
  const credentials = { accessKeyId: 'hunter2', secretAccessKey: 's', sessionToken: 'hunter2' };
  (await openRemote('s3://bucket/x', { endpoint: first.origin, credentials })).close();
  const sent = ({ requests }) =>
    requests.map(({ url, headers }) => JSON.stringify([url, headers]).includes('hunter2'));
  expect([new Set(sent(first)), new Set(sent(other))]).toEqual([new Set([true]), new Set([false])]);
});

test('a redirect to a metadata address, or from HTTPS to HTTP, is not followed', () => {
  // Only the decision is asked for. No request is made.
  const from = { url: new URL('https://logs.example/x'), headers: new Headers() };
  const hosts = ['169.254.169.254', '2852039166', '[fd00:ec2::254]', 'metadata.google.internal'];
  for (const location of [
    ...hosts.map((host) => `https://${host}/`),
    'http://logs.example/x',
    'file:///x',
  ])
    expect(redirected(from, location, {})).toBeUndefined();
  expect(redirected(from, '/y', {}).url.href).toBe('https://logs.example/y');
});

describe('S3', () => {
  const signedBy = ({ headers }) =>
    /Credential=(.*?)\/\d+\/(.*?)\//.exec(headers.authorization).slice(1);
  const keys = (accessKeyId) => ({ accessKeyId, secretAccessKey: 'hunter2' });

  test('a 301 for the wrong region, with a body, is followed to the right one', async () => {
    const body = '<Error><Code>PermanentRedirect</Code></Error>';
    const { origin } = await serveEvents(
      (reply, request) =>
        void (
          signedBy(request)[1] !== 'eu-west-3' &&
          refusal(reply, 301, body, { 'x-amz-bucket-region': 'eu-west-3' })
        ),
    );
    await expectEvents(
      await openRemote('s3://bucket/x', { endpoint: origin, credentials: keys('a') }),
    );
  });

  const listing = (inner) =>
    `<ListBucketResult><EncodingType>url</EncodingType>${inner}</ListBucketResult>`;
  const serveBucket = (listingAt) =>
    serveEvents(
      (reply, { url }, n) =>
        void (url.includes('list-type') && refusal(reply, 200, listing(listingAt(n)))),
    );

  test('a listing whose tokens go round is an error', async () => {
    const { origin } = await serveBucket(
      (n) =>
        `<IsTruncated>true</IsTruncated><NextContinuationToken>t${n % 3}</NextContinuationToken>`,
    );
    await expect(openRemote('s3://bucket/', { endpoint: origin })).rejects.toEqual(
      coded('ERR_REMOTE'),
    );
  });

  test('a listed key may have a bare %', async () => {
    const { origin } = await serveBucket(() => '<Key>100%.cbor.zst</Key>');
    await expectEvents(await openRemote('s3://bucket/', { endpoint: origin }));
  });

  test("it gets `headers`, signed where S3 wants that, but not an HTTP server's", async () => {
    const { origin, requests } = await serveEvents();
    const headers = { 'x-amz-request-payer': 'requester', 'x-gateway': 'hunter2' };
    const options = { endpoint: origin, credentials: keys('a'), headers };
    (await openRemote('s3://bucket/x', options)).close();
    expect(requests[0].headers).toMatchObject({
      ...headers,
      authorization: expect.stringContaining('x-amz-request-payer'),
    });
    (await openRemote(['s3://bucket/y', origin], options)).close();
    expect(requests.find(({ url }) => url === '/bucket/y').headers).not.toHaveProperty('x-gateway');
  });

  test('an endpoint may say where the bucket goes, and a refusal says what to try', async () => {
    const { origin } = await serveEvents(
      (reply, { url }) => void (url !== '/in/bucket/x' && refusal(reply, 403)),
    );
    await expectEvents(await openRemote('s3://bucket/x', { endpoint: `${origin}/in/{bucket}` }));
    await expect(
      openRemote('s3://bucket/x', { endpoint: origin, credentials: keys('a') }),
    ).rejects.toThrow('{bucket}');
    const { stderr } = await promisify(execFile)(
      process.execPath,
      ['dist/bundle/cli.js', 'count', 's3://bucket/x'],
      { cwd: root, env: { AWS_ENDPOINT_URL_S3: origin, AWS_PROFILE: 'work' } },
    ).catch((error) => error);
    expect(stderr).toContain('AWS_PROFILE is not read');
  });

  test('credentials that expire in the middle are renewed, if they can be', async () => {
    let [valid, asked] = ['1', 0];
    const body = '<Error><Code>ExpiredToken</Code><Token-0>hunter2</Token-0></Error>';
    const { origin } = await serveEvents(
      (reply, request) => void (signedBy(request)[0] !== valid && refusal(reply, 400, body)),
    );
    const renewing = await openRemote('s3://bucket/x', {
      endpoint: origin,
      credentials: async () => keys(String(++asked)),
    });
    const fixed = await openRemote('s3://bucket/x', { endpoint: origin, credentials: keys('1') });
    valid = '2';
    await expectEvents(renewing);
    expect(asked).toBe(2);
    await expect(fixed.at(5)).rejects.toThrow(
      's3://bucket/x: the server answered 400 (ExpiredToken)',
    );
    fixed.close();
  });
});

test('every verb that reads records takes a URL', async () => {
  const url = `${(await serveEvents()).origin}/events.cbor.zst?sig=hunter2`;
  const run = async (...args) => {
    const { status, stdout, stderr } = await startCborseek(args).done;
    expect([args, status, (stdout + stderr).includes('hunter2')]).toEqual([args, 0, false]);
    return stdout;
  };
  const printed = async (...args) => parseLines(await run(...args));
  const since = new Date(events[29_990].ts).toISOString();
  expect(await printed('head', '-n', 2, url)).toEqual(events.slice(0, 2));
  expect(await printed('cat', '--start', -2, url)).toEqual(events.slice(-2));
  expect(await printed('tail', '-n', 1, url, '-w', 'level=error')).toEqual(errors.slice(-1));
  expect(await printed('get', url, -1, 'ts')).toEqual([events.at(-1).ts]);
  expect(await printed('count', url, '--since', since)).toEqual([
    events.filter(({ ts }) => ts >= events[29_990].ts).length,
  ]);
  expect(await printed('count', url, '-w', 'level=error', '--explain')).toMatchObject([
    { requests: 0, bytes: 0 },
  ]);
  expect(await printed('grep', events[9].trace, url, '--source')).toMatchObject([
    { record: events[9] },
  ]);
  expect(await printed('info', url, '--json', '--fields')).toMatchObject([
    { items: 30_000, sampled: 1000 },
  ]);
  await run('verify', url);
  await run('split', url, newFile('parts'), '--by', 'level', '-w', 'level=error');
  expect(recordsOf(newFile('parts'))).toEqual(errors);
  expect(await startCborseek(['seal', url]).done).toMatchObject({
    status: 2,
    stderr: expect.not.stringContaining('hunter2'),
  });
}, 60_000);
