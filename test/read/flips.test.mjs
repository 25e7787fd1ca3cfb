// A read gives what was written, or an error. FLIPS=10000 runs the long form.
import { readFileSync, writeFileSync } from 'node:fs';
import { isDeepStrictEqual } from 'node:util';
import fc from 'fast-check';
import * as cborseek from 'cborseek';
import { openJournal } from 'cborseek/edit';
import { writeLog } from '../cli/support.mjs';
import { range, scratch, seeded } from '../support/index.mjs';
import { records } from '../support/logs.mjs';

const { CborseekError, compress, decode, decodeSequence, encodeIndexed, Printer, verify } =
  cborseek;
const FLIPS = Number(process.env.FLIPS ?? 150);
/** The short form flips every third bit, and so some in each byte. */
const BIT_STEP = process.env.FLIPS ? 1 : 3;
const newFile = scratch();

const using = (open, use) => (source) => {
  const opened = open(source);
  try {
    return use(opened);
  } finally {
    opened.close();
  }
};
const onLog = (use) => using(cborseek.openSequence, use);
const onDocument = (use) => using(cborseek.openDocument, use);
const printed = (log) => String(Buffer.concat([...new Printer().records(log)]));
const rows = (spec) => onLog((log) => [...log.query({ ...spec, threads: 1 })]);

const LOG_CALLS = {
  length: onLog((log) => log.length),
  at: onLog((log) => [log.at(0), log.at(5), log.at(-1)]),
  values: onLog((log) => [...log]),
  field: onLog((log) => log.cursor(6)?.get('text')?.value()),
  get: onLog((log) => [log.get(6, 'text'), log.getMany([7, 2, 4], 'n')]),
  raw: onLog((log) => Array.from(log.cursors({ reverse: true }), (one) => one.raw().join())),
  print: onLog(printed),
  filter: rows({ where: { n: { $gte: 3 } }, select: ['n'] }),
  search: rows({ where: { text: { $contains: 'record 5' } } }),
  bisect: onLog((log) => log.bisect('n', 4)),
};

const few = records(0, 9);
const logBytes = (values, options) => readFileSync(writeLog(newFile(), values, options));
const document = { rows: range(70, (n) => n % 24), name: 'ann', blob: Uint8Array.of(1, 2) };

function journalBytes() {
  const file = newFile();
  const journal = openJournal(file, { initial: { list: [1] } });
  for (const value of ['a', 2]) journal.append([{ op: 'add', path: '/list/-', value }]);
  journal.close();
  return readFileSync(file);
}

const SMALL = {
  plain: () => [
    logBytes(few, { stride: 4 }),
    { ...LOG_CALLS, all: (bytes) => [...decodeSequence(bytes)] },
  ],
  summarized: () => [logBytes(few, { stride: 4, summarize: ['n'] }), LOG_CALLS],
  dictionary: () => [logBytes(few, { stride: 4, dictionary: true }), LOG_CALLS],
  compressed: async () => {
    const { output } = await compress(writeLog(newFile(), few), undefined, { frameSize: 200 });
    return [readFileSync(output), LOG_CALLS];
  },
  document: () => [
    encodeIndexed(document),
    {
      decode,
      value: onDocument(({ root }) => root.value()),
      get: onDocument(({ root }) => [root.get('rows', 69)?.value(), root.path('name')?.value()]),
      view: onDocument(({ root }) => root.get('blob')?.view()),
    },
    { kind: 'document' },
  ],
  journal: () => {
    const file = newFile();
    const open = (bytes) => (writeFileSync(file, bytes), openJournal(file));
    return [
      journalBytes(),
      { value: using(open, (journal) => [journal.value(), journal.patches]) },
    ];
  },
};

/** Returns a function that lists what is wrong with the answers on a damaged copy. */
function judge(bytes, calls, options) {
  const file = newFile();
  const written = Object.values(calls).map((call) => call(bytes));
  return async (damaged) => {
    const faults = [];
    let refused = false;
    Object.entries(calls).forEach(([name, call], n) => {
      try {
        if (!isDeepStrictEqual(call(damaged), written[n])) faults.push(`${name} is wrong`);
      } catch (error) {
        if (!(error instanceof CborseekError)) throw error;
        refused = true;
      }
    });
    writeFileSync(file, damaged);
    const { ok } = await verify(file, options).catch(() => ({ ok: false }));
    return ok && (refused || faults.length > 0) ? [...faults, 'verify is ok'] : faults;
  };
}

test.each(Object.keys(SMALL))('the bits of a small file: %s', async (name) => {
  const [bytes, calls, options] = await SMALL[name]();
  const faultsIn = judge(bytes, calls, options);
  const faults = [];
  for (let bit = 0; bit < 8 * bytes.length; bit += BIT_STEP) {
    const damaged = Buffer.from(bytes);
    damaged[bit >> 3] ^= 1 << (bit & 7);
    for (const fault of await faultsIn(damaged)) faults.push(`${bit >> 3}.${bit & 7}: ${fault}`);
  }
  expect([bytes.length, faults]).toEqual([bytes.length, []]);
});

test(
  'flipped bits and zeroed sectors in a large log',
  async () => {
    const bytes = logBytes(records(0, 6000), { summarize: ['n'] });
    const { dataEnd } = onLog((log) => log.info())(bytes);
    const { length, at, print, search } = LOG_CALLS;
    const faultsIn = judge(bytes, {
      length,
      at,
      print,
      search,
      range: rows({ where: { n: 4321 } }),
      layouts: rows({ where: { 'at.n': { $gt: 1 } } }),
      get: onLog((log) =>
        log.getMany(
          range(300, (n) => (n * 611) % 6000),
          'text',
        ),
      ),
    });
    const place = fc.oneof(
      fc.nat(bytes.length - 1),
      fc.integer({ min: dataEnd, max: bytes.length - 1 }),
    );
    for (const [at, bit] of fc.sample(fc.noBias(fc.tuple(place, fc.nat(11))), seeded(FLIPS))) {
      const damaged = Buffer.from(bytes);
      if (bit < 8) damaged[at] ^= 1 << bit;
      else
        damaged
          .subarray(at - (at % 512))
          .subarray(0, 512)
          .fill(0);
      expect([at, bit, await faultsIn(damaged)]).toEqual([at, bit, []]);
    }
  },
  120_000 + FLIPS * 100,
);
