import { once } from 'node:events';
import { jest } from '@jest/globals';
import { Tagged } from 'cborseek';
import { CborseekTransport } from 'cborseek/winston';
import winston from 'winston';
import { coded, range, scratch } from '../support/index.mjs';
import { inOwnFolder, readLog, readSegments, systemError, withDisk } from '../write/support.mjs';
import { ENDINGS, linesOf, recordsOf, runService } from './service.mjs';

const newFile = scratch();

const ours = (options = '') =>
  `new (require('cborseek/winston').CborseekTransport)({ file, ${options} })`;
const THEIRS = 'new winston.transports.File({ filename: file })';

/** Logs 1,000 lines, lets the event loop wait, logs one more and runs `rest`. */
const service = (transport, rest) => `
  const winston = require('winston');
  const logger = winston.createLogger({ transports: [${transport}] });
  for (let n = 0; n < 1000; n++) logger.info('héllo', { n });
  setTimeout(() => {
    logger.info('héllo', { n: 1000 });
    ${rest};
  }, 100);`;
const LINES = range(1001, (n) => ({ level: 'info', message: 'héllo', n }));

test.each(ENDINGS)('keeps every line, and all that File does, at %s', async (_, code, end) => {
  const [file, theirs] = [newFile(), newFile()];
  const [run] = await Promise.all([
    runService(service(ours(), code), file),
    runService(service(THEIRS, code), theirs),
  ]);
  const kept = { ...run, ...readLog(file) };
  expect(kept).toMatchObject({ end, values: LINES, sealed: typeof end === 'number' });
  const lines = linesOf(theirs);
  expect(kept.values.slice(0, lines.length)).toEqual(lines);
});

test('keeps what an exit listener logs, and a handled exception', async () => {
  const file = newFile();
  const rest = `
    process.on('exit', () => logger.info('bye'));
    logger.exitOnError = false;
    throw new RangeError('crash')`;
  await runService(service(ours('handleExceptions: true'), rest), file);
  expect(recordsOf(file).slice(1001)).toMatchObject([
    { exception: true, error: { name: 'RangeError', message: 'crash' } },
    { message: 'bye' },
  ]);
});

test('only its own entry point loads winston-transport', async () => {
  const { stdout } = await runService(
    `const loaded = () => Object.keys(require.cache).some((path) => path.includes('winston-transport'));
     for (const entry of ['', '/edit', '/cbson', '/pino', '/winston']) {
       require('cborseek' + entry);
       console.log(loaded());
     }`,
    newFile(),
  );
  expect(stdout).toBe('false\nfalse\nfalse\nfalse\ntrue\n');
});

/** The records that `act` leaves. The logger's format passes each entry on as it is. */
async function logged(act, options = {}, file = newFile()) {
  const transport = new CborseekTransport({ file, ...options });
  const format = winston.format((info) => info)();
  const logger = winston.createLogger({ format, transports: [transport] });
  await act(logger, transport);
  await once(logger.end(), 'finish');
  return options.rotate ? readSegments(file).map(({ values }) => values) : recordsOf(file);
}

test('an error keeps its name, message, stack, cause and fields, however it is logged', async () => {
  const cause = new RangeError('inner');
  const error = Object.assign(new TypeError('outer', { cause }), { code: 7 });
  const fields = {
    name: 'TypeError',
    message: 'outer',
    stack: error.stack,
    cause: { name: 'RangeError', message: 'inner', stack: cause.stack },
    code: 7,
  };
  const records = await logged((logger) => {
    logger.warn('within', { all: [{ error }] });
    logger.warn('after', error);
    logger.error(error);
  });
  expect(records).toEqual([
    { level: 'warn', message: 'within', all: [{ error: fields }] },
    { ...fields, level: 'warn', message: 'after outer' },
    { ...fields, level: 'error' },
  ]);
});

describe('after a format that makes JSON', () => {
  const replacer = (key, value) =>
    key === 'password' ? '[redacted]' : key === 'token' ? undefined : value;
  async function stored(format, fields, options) {
    const file = newFile();
    const transports = [new CborseekTransport({ file, ...options })];
    await once(winston.createLogger({ format, transports }).info('hi', fields).end(), 'finish');
    return recordsOf(file)[0];
  }

  test('what a replacer has redacted is not stored, and errors keep their details', async () => {
    const secrets = { password: 'hunter2', token: 'hunter2' };
    const cause = Object.assign(new RangeError('inner'), secrets);
    const error = Object.assign(new TypeError('outer', { cause }), { code: 7, ...secrets });
    const record = await stored(winston.format.json({ replacer }), {
      ...secrets,
      all: [secrets],
      error,
    });
    expect(JSON.stringify(record)).not.toContain('hunter2');
    expect(record).toMatchObject({
      password: '[redacted]',
      all: [{ password: '[redacted]' }],
      error: { name: 'TypeError', stack: error.stack, code: 7, cause: { message: 'inner' } },
    });
  });

  const { combine, json, printf } = winston.format;
  const TEXT = Symbol.for('message');
  test.each([
    [
      'colours',
      combine(
        json({ replacer }),
        printf((info) => `\x1b[32m${info[TEXT]}\x1b[39m`),
      ),
    ],
    [
      'a prefix',
      combine(
        json({ replacer }),
        printf((info) => `{app} ${info[TEXT]}`),
      ),
    ],
    [
      'other fields',
      printf(
        ({ level, message, ...rest }) => `${level} ${message} ${JSON.stringify(rest, replacer)}`,
      ),
    ],
  ])('a replacer also redacts in text with %s', async (_, format) => {
    expect(await stored(format, { password: 'hunter2', n: 1 })).toEqual({
      level: 'info',
      message: 'hi',
      password: '[redacted]',
      n: 1,
    });
  });

  test.each(['', ' {"n":1}'])('a line that masks the message takes its place: %j', async (end) => {
    const format = printf(({ message }) => message.replace('i', '*') + end);
    expect(await stored(format, { n: 1 })).toEqual({ level: 'info', message: `h*${end}`, n: 1 });
  });

  test('a message that is JSON stays a message', async () => {
    const asBody = winston.format((info) => ({ ...info, message: '{"a":1}' }));
    const format = combine(
      asBody(),
      printf(({ message }) => message),
    );
    expect(await stored(format, { n: 1 })).toEqual({ level: 'info', message: '{"a":1}', n: 1 });
  });

  test('values that the text only spells keep their types, and keys their order', async () => {
    const fields = { z: new Date(1), big: 2n ** 70n, bytes: Buffer.of(1), nan: NaN };
    const record = await stored(undefined, fields);
    expect(record).toMatchObject({ z: fields.z, big: fields.big, nan: NaN });
    expect([[...record.bytes], Object.keys(record).slice(0, 4)]).toEqual([
      [1],
      Object.keys(fields),
    ]);
  });

  test("both the logger's text and the transport's format redact", async () => {
    const format = winston.format((info) => ({ ...info, card: undefined, pin: 0 }))();
    const record = await stored(
      winston.format.json({ replacer }),
      { password: 'x', pin: 1234 },
      { format },
    );
    expect(record).toMatchObject({ password: '[redacted]', pin: 0 });
  });

  test.each(['json', 'simple'])('a level has no colours, before %s', async (last) => {
    const colours = winston.format((info) => ({ ...info, level: `\x1b[32m${info.level}\x1b[39m` }));
    expect((await stored(winston.format.combine(colours(), winston.format[last]()))).level).toBe(
      'info',
    );
  });
});

test('a handled exception ends the process before winston gives up waiting', async () => {
  const file = newFile();
  const rest = `setTimeout(() => console.log('still here'), 2000); throw new Error('crash')`;
  const run = await runService(service(ours('handleExceptions: true'), rest), file);
  expect({ ...run, ...readLog(file) }).toMatchObject({ end: 1, stdout: '', sealed: true });
  expect(recordsOf(file).at(-1)).toMatchObject({ exception: true });
});

test.each([
  ['all wait', 5000, 200, undefined],
  ['past a bound are counted', 300, 100_000, expect.any(Number)],
])('while the disk is full, lines %s', async (_, count, size, dropped) => {
  const writeSync = () => {
    throw systemError('ENOSPC');
  };
  const fields = { text: 'x'.repeat(size) };
  const act = async (logger) => {
    await withDisk({ writeSync }, () =>
      range(count).forEach((n) => logger.info('line', { ...fields, n })),
    );
    logger.info('after');
  };
  const codes = [];
  const records = await logged(act, { onError: ({ code }) => codes.push(code) });
  expect(codes).toEqual(dropped ? ['ENOSPC', 'ERR_LIMIT'] : ['ENOSPC']);
  const lines = records.filter(({ message }) => message === 'line').map(({ n }) => n);
  const notice = records.at(-2).dropped;
  expect([notice, records.at(-1).message]).toEqual([dropped, 'after']);
  expect(lines).toEqual(range(count - (notice ?? 0)));
});

test('nothing that is logged throws, and toJSON still redacts', async () => {
  const user = { password: 'hunter2', toJSON: () => 'ann' };
  const request = { at: new Date(1), user, done: function done() {}, kind: Symbol('get') };
  request.self = request;
  const deep = range(1100).reduce((inner) => [inner], 0);
  const [odd, cut, refused] = await logged((logger) => {
    logger.info('odd', { request });
    logger.info('cut', { deep });
    logger.info('refused', { at: new Tagged(1, 'x') });
  });
  expect(odd.request).toEqual({
    at: new Date(1),
    user: 'ann',
    done: '[Function: done]',
    kind: 'Symbol(get)',
    self: '[Circular]',
  });
  expect(cut.deep.flat(Infinity)).toEqual(['[Too deep]']);
  expect(refused).toEqual({
    level: 'info',
    message: 'refused',
    unencodable: expect.stringContaining('$.at'),
  });
});

test("takes the writer's options and winston's, and refuses others", async () => {
  const format = winston.format((info) => ({ n: info.message }))();
  const segments = await logged(
    (logger) => range(3).forEach((n) => logger.warn(n).info('left out')),
    { level: 'warn', format, rotate: { items: 2 } },
    inOwnFolder(newFile),
  );
  expect(segments).toEqual([[{ n: 0 }, { n: 1 }], [{ n: 2 }]]);
  for (const options of [{ file: newFile(), rotat: {} }, {}, undefined])
    expect(() => new CborseekTransport(options)).toThrow(coded('ERR_INVALID_ARGUMENT'));
});

test('is sealed when it is removed, and goes on when it is added again', async () => {
  const file = newFile();
  const act = (logger, transport) => {
    for (const n of range(4)) logger.info(n);
    logger.remove(transport);
    expect(readLog(file).sealed).toBe(true);
    logger.add(transport).info(4);
  };
  const records = await logged(act, { mode: 'overwrite' }, file);
  expect(records.map(({ message }) => message)).toEqual(range(5));
});

test('a full disk is reported, and its lines are written once there is room', async () => {
  const errors = [];
  const writeSync = () => {
    throw systemError('ENOSPC');
  };
  const records = await logged(
    (logger) => withDisk({ writeSync }, () => void logger.info('a').info('b')),
    { onError: (error) => errors.push(error) },
  );
  expect(errors).toEqual([coded('ENOSPC')]);
  expect(records.map(({ message }) => message)).toEqual(['a', 'b']);
});

test('an onError that logs does not go round in circles', async () => {
  const writeSync = () => {
    throw systemError('ENOSPC');
  };
  let failing;
  const onError = jest.fn((error) => failing.error(error));
  await logged((logger) => withDisk({ writeSync }, () => void (failing = logger).info('a')), {
    flushMs: 0,
    onError,
  });
  expect(onError).toHaveBeenCalledTimes(1);
});

test('without onError, a failure that repeats is one warning', async () => {
  const rest = `
    require('node:fs').writeSync = ((write) => (descriptor, ...rest) => {
      if (descriptor > 2) throw new Error('no room');
      return write(descriptor, ...rest);
    })(require('node:fs').writeSync);
    for (let n = 0; n < 5; n++) logger.info('lost')`;
  const { end, stderr } = await runService(service(ours('flushMs: 0'), rest), newFile());
  expect([end, stderr.match(/no room/g)]).toEqual([0, ['no room']]);
});
