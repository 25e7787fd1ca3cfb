import { readFileSync, writeFileSync } from 'node:fs';
import { createWriter, encode, openSequence, seal } from 'cborseek';
import { failure, scratch } from '../support/index.mjs';

const newFile = scratch();

describe('plain text', () => {
  test.each([
    ['a service log', (n) => `2024-03-01 12:00:0${n % 10} INFO started worker ${n}\n`],
    ['syslog', (n) => `Mar  1 12:00:01 host sshd[${n}]: Accepted key\n`],
    ['CSV from a spreadsheet', (n) => (n ? `${n},Ann,Paris\r\n` : '\ufeffid,name,city\r\n')],
    ['logfmt', (n) => `level=info msg="started" worker=${n}\n`],
    ['JSON after a banner', (n) => (n ? `{"n":${n}}\n` : 'Listening on port 80\n')],
  ])('is not read, sealed or appended to: %s', async (_, line) => {
    const text = Array.from({ length: 100 }, (_, n) => line(n)).join('');
    const file = newFile();
    writeFileSync(file, text);
    const refusal = failure('ERR_NOT_CBOR', 'plain text');
    expect(() => openSequence(file)).toThrow(refusal);
    expect(() => createWriter(file, { mode: 'append' })).toThrow(refusal);
    await expect(seal(file)).rejects.toEqual(refusal);
    expect(readFileSync(file, 'utf8')).toBe(text);
  });

  test('is not seen in a log of lines and numbers', () => {
    const values = Array.from({ length: 90 }, (_, n) =>
      n % 3 ? `${'Ab 1'.repeat(n % 20)}\n` : -1,
    );
    expect([...openSequence(Buffer.concat(values.map((value) => encode(value))))]).toEqual(values);
  });
});
