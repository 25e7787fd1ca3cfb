import { readFileSync, writeFileSync } from 'node:fs';
import { encode } from 'cborseek';
import { event } from '../../bench/events.mjs';
import { cborseek, parseLines } from '../support/cli.mjs';
import { range, scratch } from '../support/index.mjs';
import { ended, output, records, writeLog } from './support.mjs';

const newFile = scratch();
const events = range(1000, event);
const unsealed = Buffer.concat(events.map((value) => encode(value)));

function fileOf(bytes) {
  const file = newFile();
  writeFileSync(file, bytes);
  return file;
}

/** A sealed log in which record 500 starts with a byte that starts no item. */
function damagedLog() {
  const bytes = readFileSync(writeLog(newFile(), events));
  bytes[bytes.indexOf(encode(events[500]))] = 0xff;
  return fileOf(bytes);
}

describe('seal and info', () => {
  test('seal indexes what another program wrote, and info shows its summaries', () => {
    const file = fileOf(unsealed);
    expect(output(['info', file])).toMatch(/records +1,000\n[^]*index +none/);
    expect(cborseek(['seal', file, '--summarize', 'ts, level'])).toEqual(
      ended(0, /sealed 1,000 records/),
    );
    expect(records(['info', file, '--json'])).toMatchObject([
      { file, items: 1000, index: 'used', stripes: { count: 1, records: 1000 } },
    ]);
    const [{ summaries }] = records(['info', file, '--json']);
    expect(summaries.map(({ path }) => path)).toEqual(expect.arrayContaining(['level', 'ts']));
    const text = output(['info', file]);
    expect(text).toMatch(`${events[0].ts} to ${events.at(-1).ts}`);
    expect(text).toMatch(/^trace +0 +>= "\w+" and <= "\w+"$/m);
    expect(text).toMatch(`"error" (${events.filter(({ level }) => level === 'error').length})`);
  });

  test('--no-summarize drops the stripes', () => {
    const file = writeLog(newFile(), events, { summarize: ['ts'] });
    expect(cborseek(['seal', file, '--no-summarize']).status).toBe(0);
    expect(records(['info', file, '--json'])).toMatchObject([{ index: 'used', summaries: [] }]);
  });

  test('seal says where a torn tail went', () => {
    expect(cborseek(['seal', fileOf(unsealed.subarray(0, -1))])).toEqual(
      ended(3, /moved an unfinished/),
    );
  });

  test('a document is sealed and described as one', () => {
    const file = fileOf(encode({ events }));
    expect(cborseek(['seal', '--document', file])).toEqual(ended(0, /sealed the document/));
    expect(output(['info', '--document', '--fields', file])).toMatch(
      /events\.0\.http\.status +integer/,
    );
  });

  test('--fields lists paths with types and examples', () => {
    const file = writeLog(newFile(), [
      { id: 2n ** 63n, at: new Date(0), tags: ['\x1b'] },
      { id: 'x', http: { status: 200 } },
    ]);
    expect(output(['info', file, '--fields']).split('\n\n')[1].split('\n')).toEqual([
      'field        type           present  example',
      'id           integer, text  100%     9223372036854775808',
      'at           time           50%      "1970-01-01T00:00:00.000Z"',
      'tags         array          50%',
      'tags.0       text           50%      "\\u001b"',
      'http         map            50%',
      'http.status  integer        50%      200',
      '',
    ]);
  });

  test('one bad file does not stop the others', () => {
    const run = cborseek([
      'info',
      '--json',
      fileOf('{"a":1}'),
      newFile('absent'),
      fileOf(unsealed),
    ]);
    expect(run).toEqual(ended(1, /this is JSON.*\n.*absent: no such file/));
    expect(parseLines(run.stdout)).toMatchObject([{ items: 1000 }]);
  });
});

describe('verify and recover', () => {
  test('verify takes each segment of a rotated log', () => {
    const log = writeLog(newFile('rotated.cbor'), events, { rotate: { items: 400 } });
    expect(records(['verify', log, '--json'])).toMatchObject(
      [400, 400, 200].map((items) => ({ ok: true, items })),
    );
  });

  test('verify names the damage, and recover copies the rest', () => {
    const [file, fixed] = [damagedLog(), newFile()];
    expect(cborseek(['verify', file])).toMatchObject({
      status: 1,
      stdout: expect.stringMatching(/item 500, byte \d+/),
    });
    expect(cborseek(['recover', file, fixed])).toEqual(ended(3, /lost [\d,]+ bytes from byte/));
    expect(output(['verify', fixed])).toMatch(': ok, ');
    expect(events).toEqual(
      expect.arrayContaining(records(['cat', fixed, '--start', 490, '--end', 510])),
    );
    expect(records(['tail', '-n', 1, fixed])).toEqual(events.slice(-1));
  });

  test('recover exits 0 if nothing is lost, and replaces a file only with --force', () => {
    const [file, taken] = [fileOf(unsealed), fileOf('mine')];
    expect(cborseek(['recover', file, taken])).toEqual(ended(1, /exists/));
    expect(readFileSync(taken, 'utf8')).toBe('mine');
    const run = cborseek(['recover', file, taken, '--force', '--json']);
    expect(run).toEqual(ended(0, /1,000 records; nothing was lost/));
    expect(parseLines(run.stdout)).toMatchObject([{ complete: true, items: 1000 }]);
  });
});
