import { chmodSync, mkdirSync, readFileSync, utimesSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { AwsClient } from 'aws4fetch';
import { buildIndex } from 'cborseek';
import { openRemote } from 'cborseek/remote';
import { startCborseek } from '../support/cli.mjs';
import { coded, range, scratch } from '../support/index.mjs';
import { segmentName, unsealed } from '../support/logs.mjs';
import { describeWithProgram, startProgram } from '../support/servers.mjs';
import { inTinyFrames } from '../support/zstd.mjs';
import { collect, expectEvents, writeEvents } from './support.mjs';

const newFile = scratch();
const onDownload = (file) => expect(file).toBe('read in parts');
let files;
beforeAll(async () => (files = await writeEvents(newFile('events.cbor'))));

describeWithProgram('nginx', () => {
  let server;
  beforeAll(async () => {
    const folder = dirname(newFile());
    chmodSync(folder, 0o755);
    const paths = ['client_body', 'proxy', 'fastcgi', 'uwsgi', 'scgi'].map(
      (name) => `${name}_temp_path ${folder}/${name};`,
    );
    const argsFor = (port) => {
      const site = `server { listen 127.0.0.1:${port}; root ${folder}; gzip on; gzip_types *; }`;
      writeFileSync(
        newFile('nginx.conf'),
        `daemon off; pid ${folder}/pid; events {} http { access_log off; ${paths.join(' ')} ${site} }`,
      );
      return ['-e', 'stderr', '-c', newFile('nginx.conf')];
    };
    server = await startProgram('nginx', argsFor, '/nginx.conf');
  });
  afterAll(() => server.stop());

  test.each(['events.cbor', 'events.cbor.zst'])('serves %s', async (name) =>
    expectEvents(await openRemote(`${server.origin}/${name}`, { onDownload })),
  );

  test('tells a replaced file, and a missing one', async () => {
    writeFileSync(newFile('other.cbor'), files.plain);
    const log = await openRemote(new URL(`${server.origin}/other.cbor`));
    utimesSync(newFile('other.cbor'), 1000, 1000);
    await expect(log.at(5)).rejects.toEqual(coded('ERR_FILE_CHANGED'));
    log.close();
    await expect(openRemote(`${server.origin}/absent.cbor`)).rejects.toEqual(coded('ENOENT'));
  });
});

describeWithProgram('minio', () => {
  const credentials = { accessKeyId: 'tester', secretAccessKey: 'a secret for tests' };
  const client = new AwsClient({ ...credentials, service: 's3', region: 'us-east-1' });
  const KEY = 'a+b/time=12:00 é&(1)%.cbor';
  let server, options;
  const put = async (key, body) => {
    const { status } = await client.fetch(
      `${server.origin}/logs/${key.split('/').map(encodeURIComponent).join('/')}`,
      { method: 'PUT', body },
    );
    expect(status).toBe(200);
  };

  beforeAll(async () => {
    mkdirSync(newFile('store'));
    const env = {
      MINIO_UPDATE: 'off',
      MINIO_BROWSER: 'off',
      MINIO_CALLHOME_ENABLE: 'off',
      MINIO_ROOT_USER: credentials.accessKeyId,
      MINIO_ROOT_PASSWORD: credentials.secretAccessKey,
    };
    const argsFor = (port) => [
      'server',
      newFile('store'),
      '--address',
      `127.0.0.1:${port}`,
      '--certs-dir',
      newFile('certs'),
    ];
    server = await startProgram('minio', argsFor, '/minio/health/cluster', env);
    options = { endpoint: server.origin, credentials, onDownload };
    await put('');
    await put(KEY, files.plain);
  }, 60_000);
  afterAll(() => server.stop());

  test('serves a key with + and :, also in its folder and by a signed URL', async () => {
    const signed = await client.sign(
      `${server.origin}/logs/${KEY.split('/').map(encodeURIComponent).join('/')}`,
      { aws: { signQuery: true } },
    );
    for (const name of [`s3://logs/${KEY}`, 's3://logs/a+b/', signed.url])
      await expectEvents(await openRemote(name, options));
  });

  test('lists a rotated log of over 1,000 segments, and opens only those that it reads', async () => {
    const segment = (k) => buildIndex(unsealed([{ n: 2 * k }, { n: 2 * k + 1 }]));
    const stored = (k) =>
      k % 3
        ? [segmentName('app+1/log.cbor', 2 * k), segment(k)]
        : [`${segmentName('app+1/log.cbor', 2 * k)}.zst`, inTinyFrames(segment(k), 50)];
    for (let k = 10; k < 1060; k += 10)
      await Promise.all(range(10, (more) => put(...stored(k + more))));
    const log = await openRemote('s3://logs/app+1/log.cbor', options);
    expect([log.start, log.end, await log.at(777), log.transfer().requests]).toEqual([
      20,
      2120,
      { n: 777 },
      5,
    ]);
    expect(await collect(log)).toEqual(range(2100, (n) => ({ n: n + 20 })));
    await expect(log.at(3)).rejects.toEqual(coded('ERR_EXPIRED'));
    log.close();
  }, 120_000);

  test('tells a replaced object, an empty one, a missing one and a wrong key', async () => {
    await put('x.cbor', files.plain);
    const log = await openRemote('s3://logs/x.cbor', options);
    await put('x.cbor', readFileSync(newFile('events.cbor')).fill(0, 0, 9));
    await expect(log.at(5)).rejects.toEqual(coded('ERR_FILE_CHANGED'));
    log.close();
    await put('x.cbor', '');
    expect((await openRemote('s3://logs/x.cbor', { ...options, onDownload() {} })).length).toBe(0);
    await expect(openRemote('s3://logs/absent.cbor', options)).rejects.toEqual(coded('ENOENT'));
    const wrong = { ...options, credentials: { ...credentials, secretAccessKey: 'wrong' } };
    await expect(openRemote('s3://logs/x.cbor', wrong)).rejects.toThrow(
      '403 (SignatureDoesNotMatch)',
    );
  });

  test('the command takes the usual variables', async () => {
    const env = {
      AWS_ENDPOINT_URL: server.origin,
      AWS_ACCESS_KEY_ID: credentials.accessKeyId,
      AWS_SECRET_ACCESS_KEY: credentials.secretAccessKey,
    };
    expect(await startCborseek(['count', `s3://logs/${KEY}`], { env }).done).toMatchObject({
      status: 0,
      stdout: '30000\n',
    });
  });
});
