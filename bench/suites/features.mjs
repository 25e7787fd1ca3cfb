// Every feature, through the library and through the command: on 1,000 events, on a million, and on a
// log that nothing was tuned to. It has no peer, and shows which feature is furthest from a plain scan.
//
//   npm run bench -- features:PATTERN   runs only the jobs whose names match
import { copyFileSync, rmSync } from 'node:fs';
import { erase, update } from '../../dist/bundle/edit.js';
import * as cborseek from '../../dist/bundle/index.js';
import { event } from '../events.mjs';
import { corpus, COUNT, dataFile, made, range, writeLog } from '../harness/data.mjs';
import { race } from '../harness/measure.mjs';
import { CBORSEEK, run } from '../harness/processes.mjs';
import { timings } from '../harness/report.mjs';

const EVENTS = {
  recordAt: event,
  paths: { time: 'ts', few: 'service', many: 'trace', number: 'http.ms' },
  value: 'api',
  word: 'deadlock',
};
const matches = corpus('football.ndjson');
const FOOTBALL = matches && {
  recordAt: (i) => ({
    ...matches[i % matches.length],
    date: new Date(Date.UTC(2000, 0, 1) + 600_000 * i).toISOString().slice(0, 10),
  }),
  paths: { time: 'date', few: 'division', many: 'home_team', number: 'home_score' },
  value: 'Serie A',
  word: 'Wolfsberger',
};

const scratch = (ending) => dataFile(`feature-output.${ending}`);
const ENDINGS = ['cbor', 'cbor.zst', 'ndjson', 'csv', 'arrow', 'parquet', 'txt', 'folder'];

async function drain(items) {
  for await (const item of items) globalThis.kept = item;
}

function libraryJobs({ file, lines, compressed, paths, value, word }) {
  const { time, few, many, number } = paths;
  const [where, select] = [{ [few]: value }, Object.values(paths)];
  const on =
    (use, input = file) =>
    async () => {
      const log = cborseek.openDataset(input);
      await use(log);
      log.close();
    };
  const each = (spec, use = (query) => query, input = file) =>
    on((log) => drain(use(log.query(spec))), input);
  const figures = (spec) => on((log) => log.query().aggregate(spec));
  const exporting = (ending, spec) =>
    on((log) => cborseek.exportRows(log.query(spec), scratch(ending)));
  const printing = (format) => on((log) => drain(new cborseek.Printer({ format }).records(log)));
  const onCopy = (change) => async () => {
    copyFileSync(file, scratch('cbor'));
    await change(scratch('cbor'));
  };
  return {
    count: on((log) => log.query({ where }).count()),
    'count, with a limit': on((log) => log.query({ where, limit: COUNT }).count()),
    $search: on((log) => log.query({ where: { $search: new RegExp(`${word}\\s\\w`) } }).count()),
    iterate: on(iterated),
    rows: each(),
    'rows, selected': each({ select }),
    'rows, reversed': each({ reverse: true }),
    'rows, by a number': each({ orderBy: number }),
    'rows, by text': each({ orderBy: many }),
    'rows, sorted, compressed': each({ orderBy: number, limit: COUNT / 10 }, undefined, compressed),
    'the newest ten': each({ orderBy: { [time]: 'desc' }, limit: 10 }),
    entries: each({}, (query) => query.entries()),
    batches: each({}, (query) => query.batches()),
    pages: each({}, (query) => query.pages()),
    toArray: on((log) => log.query().toArray()),
    merge: on((log) => drain(cborseek.merge([log.query({ where }), log.query()], { by: time }))),
    'sum, min and max': figures({
      by: [few],
      fields: { a: { sum: number }, b: { min: number }, c: { max: time } },
    }),
    'approximate quantile': figures({
      by: [few],
      fields: { p: { quantile: number, q: 0.9, approximate: true } },
    }),
    'all groups': figures({ by: [many, number] }),
    fields: on((log) => log.fields()),
    schema: on((log) => log.query().schema()),
    diagnose: on((log) => log.query({ where }).diagnose()),
    ...Object.fromEntries(
      ['ndjson', 'csv', 'pretty', 'table', 'diag'].map((format) => [
        `print ${format}`,
        printing(format),
      ]),
    ),
    'export CSV, selected': exporting('csv', { select }),
    'export Arrow': exporting('arrow'),
    'export Parquet': exporting('parquet'),
    'export a log': exporting('cbor'),
    splitRows: on((log) => cborseek.splitRows(log.query(), scratch('folder'), { by: few })),
    importJson: async () => void (await cborseek.importJson(lines, scratch('cbor'))),
    verify: async () => void (await cborseek.verify(file)),
    compress: async () => void (await cborseek.compress(file, scratch('cbor.zst'))),
    recover: async () => void (await cborseek.recover(file, scratch('cbor'))),
    erase: onCopy((copy) => erase(copy, where)),
    update: onCopy((copy) => update(copy, where, { $set: { seen: true }, $unset: [number] })),
  };
}

function writingJobs({ paths }, records) {
  const writing = (options) => () => void writeLog(scratch('cbor'), records, options);
  const summarize = Object.values(paths);
  return {
    write: writing(),
    'write, summarized': writing({ summarize }),
    'write, dictionary': writing({ dictionary: true }),
    'write, both': writing({ summarize, dictionary: true }),
  };
}

function iterated(log) {
  for (const record of log) globalThis.kept = record;
}

function commandJobs({ file, paths: { time, few, number }, value, word }) {
  const where = ['-w', `${few}=${value}`];
  const verb =
    (...args) =>
    () =>
      void run([...CBORSEEK, ...args], scratch('txt'));
  const piped =
    (...args) =>
    () =>
      void run(
        ['sh', '-c', 'file=$1; shift; cat "$file" | "$@"', 'sh', file, ...CBORSEEK, ...args],
        scratch('txt'),
      );
  return {
    '`get`': verb('get', file, '500'),
    '`count -w`': verb('count', file, ...where),
    '`count --group-by`': verb('count', file, '--group-by', `${time}:1h,${few}`),
    '`info --fields`': verb('info', file, '--fields'),
    '`tail -w`': verb('tail', file, ...where),
    '`grep`': verb('query', file, '-w', JSON.stringify({ $search: word })),
    '`cat`': verb('cat', file),
    '`cat --format csv`': verb('cat', file, '--format', 'csv'),
    '`cat --format pretty`': verb('cat', file, '--format', 'pretty'),
    '`cat -`': piped('cat', '-'),
    '`count - -w`': piped('count', '-', ...where),
    '`query --select`': verb('query', file, '--select', `${time},${number}`),
    '`query --sort`': verb('query', file, '--sort', number),
    '`query --positions`': verb('query', file, '--positions'),
    '`query -C 1`': verb('query', file, '-w', `${number}=3`, '-C', '1'),
    '`query --merge`': verb('query', file, '--merge', '--time-field', time),
    '`query --source`': verb('query', file, '--source', '--time-field', time),
  };
}

async function timeEach(jobs, count) {
  const before = () =>
    ENDINGS.forEach((ending) => rmSync(scratch(ending), { recursive: true, force: true }));
  const times = {};
  for (const [job, work] of Object.entries(jobs))
    if (new RegExp(process.argv[2] ?? '').test(job))
      Object.assign(times, await race({ [job]: work }, { before, rounds: count > 1000 ? 3 : 9 }));
  before();
  return times;
}

async function measure(name, kind, count) {
  // Only the writers run beside them, since a large heap slows all else.
  const records = () => range(count, (i) => JSON.parse(JSON.stringify(kind.recordAt(i))));
  const file = made(`${name}.cbor`, (path) => writeLog(path, records()));
  const lines = made(`${name}.ndjson`, (path) => run([...CBORSEEK, 'cat', file], path));
  const { output: compressed } = await cborseek.compress(file, `${file}.zst`, { overwrite: true });
  const given = { ...kind, file, lines, compressed };
  globalThis.gc();
  return {
    ...(await timeEach({ ...libraryJobs(given), ...commandJobs(given) }, count)),
    ...(await timeEach(writingJobs(kind, records()), count)),
  };
}

timings({
  '1,000 events': await measure('few-events', EVENTS, 1000),
  [`${COUNT.toLocaleString('en-US')} events`]: await measure('many-events', EVENTS, COUNT),
  ...(FOOTBALL && { 'As many football matches': await measure('football', FOOTBALL, COUNT) }),
});
