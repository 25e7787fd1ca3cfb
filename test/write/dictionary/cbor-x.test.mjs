// Files that the real cbor-x writes.
import { buffer } from 'node:stream/consumers';
import { Decoder, Encoder, EncoderStream } from 'cbor-x';
import { buildIndex, decodeSequence, openSequence } from 'cborseek';
import { event } from '../../../bench/events.mjs';
import { coded, range } from '../../support/index.mjs';

const events = range(500, event);
// More key sets than there are ids, so that cbor-x gives its ids new meanings.
const varied = range(900, (i) => ({ level: 'info', [`key${i % 300}`]: { i } }));

function encodeEach(records, options) {
  const encoder = new Encoder(options);
  return Buffer.concat(records.map((record) => Buffer.from(encoder.encode(record))));
}

function stream(records) {
  const encoder = new EncoderStream();
  for (const record of records) encoder.write(record);
  return buffer(encoder.end());
}

describe.each([
  ['EncoderStream', () => stream(events)],
  ['EncoderStream, reusing ids', () => stream(varied)],
  ['Encoder', () => encodeEach(events)],
  ['Encoder, with many key sets', () => encodeEach(varied)],
  ['Encoder, without records', () => encodeEach(events, { useRecords: false })],
])('%s', (_, make) => {
  test.each(['unsealed', 'sealed'])(
    '%s, matches its own decoding at every position',
    async (state) => {
      const bytes = await make();
      const expected = new Decoder({ mapsAsObjects: true }).decodeMultiple(bytes);
      const log = openSequence(state === 'sealed' ? buildIndex(bytes) : bytes);
      const scattered = range(expected.length, (i) => (401 * i + 250) % expected.length);
      expect(scattered.map((i) => log.at(i))).toEqual(scattered.map((i) => expected[i]));
      expect([...decodeSequence(bytes)]).toEqual(expected);

      const rows = [...log.query({ where: { level: 'info' }, threads: 2 })];
      expect(rows).toEqual(expected.filter(({ level }) => level === 'info'));
    },
  );
});

test.each([
  ['structures', { structures: [] }, 'ERR_UNKNOWN_NAME'],
  ['bundleStrings', { bundleStrings: true }, 'ERR_UNSUPPORTED'],
])('`%s` gets an error that names it', (name, options, code) => {
  const bytes = encodeEach(
    [{ msg: 'hello', again: ['hello', 'hello', 'hello', 'hello'] }],
    options,
  );
  expect(() => [...openSequence(bytes)]).toThrow(
    coded(code, { message: expect.stringContaining(name) }),
  );
});

test('bundled strings do not pass for records', () => {
  const log = openSequence(encodeEach([{ msg: 'hello' }], { bundleStrings: true }));
  expect(() => log.length).toThrow(coded('ERR_UNSUPPORTED'));
  expect(() => log.at(2)).toThrow(coded('ERR_UNSUPPORTED'));
});
