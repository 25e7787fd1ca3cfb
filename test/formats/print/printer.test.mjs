import { truncateSync } from 'node:fs';
import { createWriter, encode, openDocument, openSequence, Printer } from 'cborseek';
import { event } from '../../../bench/events.mjs';
import { coded, fromHex, range, scratch } from '../../support/index.mjs';
import { logOf, printText } from './support.mjs';

const newFile = scratch();
const events = range(3000, event);
const ndjson = (values) => values.map((value) => `${JSON.stringify(value)}\n`).join('');
const text = (chunks) => Buffer.concat([...chunks]).toString();

function writeEvents() {
  const file = newFile();
  const writer = createWriter(file);
  for (const value of events) writer.write(value);
  writer.close();
  return file;
}

test.each([
  [undefined, events],
  [{ start: 17, end: 2500 }, events.slice(17, 2500)],
  [{ start: -3 }, events.slice(-3)],
  [{ start: 2990, end: 9999 }, events.slice(2990)],
  [{ start: 5, end: 2 }, []],
  [{ start: 9999 }, []],
  [{ start: 5, end: 9999, reverse: true }, events.slice(5).reverse()],
])('the range %j of a log, indexed or not, and of an array', (wanted, expected) => {
  expect(printText(writeEvents(), {}, wanted)).toBe(ndjson(expected));
  expect(printText(logOf(events), {}, wanted)).toBe(ndjson(expected));
  const array = openDocument(encode(events, { shapes: true })).root.asSequence();
  expect(text(new Printer().records(array, wanted))).toBe(ndjson(expected));
});

test('chunks may fall anywhere, and a cut item is an error at the end', () => {
  const bytes = logOf(events.slice(0, 3)).subarray(0, -1);
  const printer = new Printer();
  const chunks = [...bytes].flatMap((byte) => [...printer.bytes(Uint8Array.of(byte))]);
  expect(text(chunks)).toBe(ndjson(events.slice(0, 2)));
  expect(() => [...printer.end()]).toThrow(coded('ERR_TRUNCATED', { item: 2 }));
});

test('the limit counts over all calls', () => {
  const log = openSequence(logOf([1, 2]));
  const printer = new Printer({ limit: 4 });
  const calls = [
    printer.records(log),
    printer.cursor(log.cursor(0)),
    printer.bytes(logOf([7, 8])),
    printer.records(log),
    printer.end(),
  ];
  expect(calls.map(text).join('')).toBe('1\n2\n1\n7\n');
  expect(printer.count).toBe(4);
});

test('the records before a bad one are printed, and nothing of the bad one', () => {
  const log = openSequence(fromHex('01 82 02 62c0ae 03'));
  const chunks = new Printer().records(log);
  expect(String(chunks.next().value)).toBe('1\n');
  expect(() => chunks.next()).toThrow(coded('ERR_INVALID_UTF8', { item: 1, offset: 3 }));

  const lenient = new Printer({ invalidUtf8: 'replace' });
  expect(text(lenient.records(log))).toBe('1\n[2,"\ufffd\ufffd"]\n3\n');
  expect(lenient.losses).toEqual({ replacedStrings: 1, omittedFields: [] });
});

test('a log that is closed or cut meanwhile gives an error, and no false records', () => {
  for (const [code, disturb] of [
    ['ERR_CLOSED', (log) => log.close()],
    ['ERR_FILE_CHANGED', (log, file) => truncateSync(file, 0)],
  ]) {
    const file = writeEvents();
    const log = openSequence(file);
    const chunks = new Printer().records(log);
    chunks.next();
    disturb(log, file);
    expect(() => chunks.next()).toThrow(coded(code));
    log.close();
  }
});

test.each([
  () => new Printer({ format: 'yaml' }),
  () => new Printer({ columns: 'a,b' }),
  () => new Printer({ limit: -1 }),
  () => [...new Printer().records([1])],
  () => [...new Printer().cursor(undefined)],
  () => [...new Printer().bytes('01')],
])('misuse %#', (call) => expect(call).toThrow(coded('ERR_INVALID_ARGUMENT')));
