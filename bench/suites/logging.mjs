// Lines through pino and winston, beside each logger's own file transport.
import { equal } from 'node:assert/strict';
import { once } from 'node:events';
import { readFileSync, rmSync } from 'node:fs';
import { setImmediate } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import pino from 'pino';
import winston from 'winston';
import { openSequence } from '../../dist/bundle/index.js';
import { CborseekTransport } from '../../dist/bundle/winston.js';
import { event } from '../events.mjs';
import { compare } from '../harness/comparison.mjs';
import { COUNT, dataFile, range } from '../harness/data.mjs';
import { digits, duration, timing } from '../harness/figures.mjs';
import { race, summarize } from '../harness/measure.mjs';
import { headline, speedGoal, table } from '../harness/report.mjs';

const LINES = COUNT / 5;
const LINES_PER_TURN = 100;
const OUR_TARGET = fileURLToPath(new URL('../../dist/bundle/pino.js', import.meta.url));

const entries = range(10_000, (i) => {
  const { msg, ...fields } = JSON.parse(JSON.stringify(event(i)));
  delete fields.level;
  return { msg, fields };
});

async function openPino(target, options) {
  const transport = pino.transport({ target, options });
  await once(transport, 'ready');
  transport.ref();
  const logger = pino(transport);
  return {
    log: ({ msg, fields }) => logger.info(fields, msg),
    close: () => (transport.end(), once(transport, 'close')),
  };
}

function openWinston(transport, format) {
  const logger = winston.createLogger({ format, transports: [transport] });
  return {
    log: ({ msg, fields }) => logger.info(msg, fields),
    close: async () => {
      // `end` cuts off the lines that wait behind a slow transport.
      while (logger.writableLength + logger.readableLength > 0) await setImmediate();
      await once(logger.end(), 'finish');
    },
  };
}

const asItIs = winston.format((info) => info);
const OPENERS = {
  'pino, cborseek': (file) => openPino(OUR_TARGET, { file }),
  'pino, `pino/file`': (destination) => openPino('pino/file', { destination }),
  'winston, cborseek': (file) => openWinston(new CborseekTransport({ file })),
  'winston, cborseek, no JSON': (file) => openWinston(new CborseekTransport({ file }), asItIs()),
  'winston, `File`': (filename) => openWinston(new winston.transports.File({ filename })),
};
const names = Object.keys(OPENERS);
const fileOf = (name) => dataFile(`logging-${names.indexOf(name)}`);
const cpuSeconds = Object.fromEntries(names.map((name) => [name, []]));

let logger;
async function before(name) {
  rmSync(fileOf(name), { force: true });
  globalThis.gc();
  logger = await OPENERS[name](fileOf(name));
}

async function logAll(name) {
  const start = process.cpuUsage();
  for (let line = 1; line <= LINES; line++) {
    logger.log(entries[line % entries.length]);
    if (line % LINES_PER_TURN === 0) await setImmediate();
  }
  await logger.close();
  const { user, system } = process.cpuUsage(start);
  cpuSeconds[name].push((user + system) / 1e6 / LINES);
}

function linesKept(name) {
  if (!name.includes('cborseek')) return readFileSync(fileOf(name), 'utf8').split('\n').length - 1;
  const log = openSequence(fileOf(name));
  const { length } = log;
  log.close();
  return length;
}

const times = await race(Object.fromEntries(names.map((name) => [name, () => logAll(name)])), {
  per: LINES,
  before,
});
for (const name of names) {
  equal(linesKept(name), LINES, `${name} lost lines`);
  rmSync(fileOf(name));
}

table(
  ['', 'Lines a second', 'A line', 'CPU for a line'],
  names.map((name) => [
    name,
    digits(1 / times[name].median),
    timing(times[name]),
    duration(summarize(cpuSeconds[name]).median),
  ]),
);
const [ourPino, pinoFile, ourWinston, withoutJson, winstonFile] = names.map((name) => times[name]);
speedGoal('pino, against `pino/file`', compare(ourPino, pinoFile), 1);
speedGoal('winston, against `File`', compare(ourWinston, winstonFile), 1.5);
speedGoal('winston with no JSON format, against `File`', compare(withoutJson, winstonFile), 1.5);

headline('library', 'Log a line through pino', ourPino, { 'pino/file': pinoFile });
