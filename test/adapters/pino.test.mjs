import { existsSync } from 'node:fs';
import { openDataset } from 'cborseek';
import { range, scratch } from '../support/index.mjs';
import { inOwnFolder, readLog, readSegments, siblings } from '../write/support.mjs';
import { ENDINGS, linesOf, runService } from './service.mjs';

const newFile = scratch();

const ours = (options = {}) =>
  `{ target: require.resolve('cborseek/pino'), options: { file, ...${JSON.stringify(options)} } }`;
const THEIRS = `{ target: 'pino/file', options: { destination: file } }`;
const among = (target) =>
  `{ targets: [${target}, { target: 'pino/file', options: { destination: file + '.other' } }] }`;

/** Logs 1,000 lines once the transport is ready, and then runs `rest`. */
const service = (transport, rest = '') => `
  const pino = require('pino');
  const transport = pino.transport(${transport});
  const logger = pino({ base: null, timestamp: false }, transport);
  transport.on('ready', () => {
    for (let n = 0; n < 1000; n++) logger.info({ n }, 'héllo');
    ${rest};
  });`;
const LINES = range(1000, (n) => ({ level: 30, n, msg: 'héllo' }));
const FATAL = { level: 60, msg: 'last' };

async function keptBy(transport, rest) {
  const file = newFile();
  const { end, stderr } = await runService(service(transport, rest), file);
  return { end, stderr, ...readLog(file) };
}

test.each(ENDINGS)('keeps every line, and all that pino/file does, at %s', async (_, code, end) => {
  // A signal gives no thread a last turn, so pino must have handed its lines over.
  const rest = typeof end === 'string' ? `transport.flushSync(); ${code}` : code;
  const theirs = newFile();
  const [kept] = await Promise.all([
    keptBy(ours(), rest),
    runService(service(THEIRS, rest), theirs),
  ]);
  expect(kept).toMatchObject({ end, values: LINES, sealed: typeof end === 'number' });
  const lines = linesOf(theirs);
  expect(kept.values.slice(0, lines.length)).toEqual(lines);
});

const FATAL_THEN_KILL = `logger.fatal('last'); die('SIGKILL')`;
const FLUSH_THEN_KILL = `logger.flush(() => die('SIGKILL'))`;
test.each([
  ['fatal', ours(), FATAL_THEN_KILL, [...LINES, FATAL]],
  ['fatal, among targets', among(ours()), FATAL_THEN_KILL, [...LINES, FATAL]],
  ['flush', ours(), FLUSH_THEN_KILL, LINES],
  ['flush, with flushMs', ours({ flushMs: 60_000 }), FLUSH_THEN_KILL, LINES],
  ['flush, among targets', among(ours()), FLUSH_THEN_KILL, LINES],
  [
    'sync, among targets',
    `{ ...${among(ours({ sync: true, flushMs: 60_000 }))}, sync: true }`,
    `transport.flushSync(); die('SIGKILL')`,
    LINES,
  ],
  [
    'sync, while the service is busy',
    `{ ...${ours()}, sync: true }`,
    `const { openSequence } = require('cborseek');
     for (const log = openSequence(file); log.length < 1000; ) log.refresh();
     die('SIGKILL')`,
    LINES,
  ],
])('SIGKILL loses nothing after %s', async (_, transport, rest, values) => {
  expect(await keptBy(transport, rest)).toMatchObject({ end: 'SIGKILL', values });
});

describe('a line that cannot be converted', () => {
  const ODD = `
    let deep = 0;
    for (let i = 0; i < 1100; i++) deep = [deep];
    logger.info({ deep });
    logger.info({ a: 1 }, Symbol());
    logger.fatal('last')`;

  test('is kept as text, and the service goes on', async () => {
    const theirs = `{"level":30,"deep":${'['.repeat(1100)}0${']'.repeat(1100)}}`;
    const { end, stderr, values } = await keptBy(ours(), ODD);
    expect({ end, stderr }).toEqual({ end: 0, stderr: '' });
    expect(values.slice(1000)).toEqual([
      { text: theirs },
      { text: '{"level":30,"a":1,"msg":undefined}' },
      FATAL,
    ]);
  });

  test('is left out with skipInvalid', async () => {
    const kept = await keptBy(ours({ skipInvalid: true }), ODD);
    expect(kept).toMatchObject({ end: 0, values: [...LINES, FATAL] });
  });
});

test('appends across restarts, and keeps 64-bit integers', async () => {
  const file = newFile();
  const source = service(ours(), 'logger.info({ id: 2n ** 60n + 1n })');
  await runService(source, file);
  await runService(source, file);
  const run = [...LINES, { level: 30, id: 2n ** 60n + 1n }];
  expect(readLog(file)).toMatchObject({ values: [...run, ...run], index: 'used' });
});

test("takes the writer's options, beside those that pino adds", async () => {
  const file = inOwnFolder(newFile);
  const target = ours({ dictionary: true, rotate: { items: 400, compress: true } });
  await runService(service(`{ ...${target}, levels: { info: 30 }, dedupe: true }`), file);
  const segments = readSegments(file);
  expect(segments.map(({ name }) => name.endsWith('.zst'))).toEqual([true, true, false]);
  expect(segments.flatMap(({ values }) => values)).toEqual(LINES);
});

test('refuses a misspelt option', async () => {
  const file = newFile();
  const { end, stderr } = await runService(service(ours({ rotat: { items: 5 } })), file);
  expect([end, existsSync(file)]).toEqual([1, false]);
  expect(stderr).toContain('cborseek/pino has no option "rotat"');
});

test('an exit leaves a long compression to the next start', async () => {
  const file = inOwnFolder(newFile);
  const slowly = ours({ rotate: { items: 60_000, compress: { level: 22, frameSize: 2 ** 22 } } });
  const rest = `for (let n = 0; n < 60_000; n++) logger.info({ n }, Math.sin(n).toString(2)); process.exit(0)`;
  expect(await runService(service(slowly, rest), file)).toMatchObject({ end: 0, stderr: '' });
  expect(siblings(file).filter((name) => name.endsWith('.zst'))).toEqual([]);

  await runService(
    service(ours({ rotate: { items: 60_000, compress: true } }), 'setTimeout(() => {}, 500)'),
    file,
  );
  expect(siblings(file).filter((name) => /^[^.].*\.zst$|\.tmp$/.test(name))).toHaveLength(1);
  const log = openDataset(file);
  expect(log.length).toBe(62_000);
  log.close();
});
