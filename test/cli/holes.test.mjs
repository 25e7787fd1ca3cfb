import { existsSync } from 'node:fs';
import fc from 'fast-check';
import { decodeSequence, encode, importJson, openSequence, Printer } from 'cborseek';
import { cborseek as run, parseLines } from '../support/cli.mjs';
import { range, runScript, scratch, seeded } from '../support/index.mjs';
import { records, recordsOf, sealed, unsealed } from '../support/logs.mjs';
import { repairing } from '../tools/repair/support.mjs';

const newFile = scratch();
const { fileOf } = repairing(newFile);
const two = records(0, 2);
const zeros = (count) => Buffer.alloc(count);
const torn = Buffer.concat([unsealed(two), zeros(4096)]);
const holed = Buffer.concat([torn, unsealed(two)]);
const ofZeros = [...two, ...range(200_000, () => 0), ...two];

describe.each([
  [['cat']],
  [['head']],
  [['count']],
  [['query', '-w', 'n!=1']],
  [['grep', 'record']],
])('%j on a pipe', (verb) => {
  test.each([
    ['a hole at the end', async () => torn, 3],
    ['a hole that records follow', async () => holed, verb[0] === 'grep' ? 2 : 1],
    ['a sealed log of zeros', () => sealed(ofZeros), 0],
  ])('reads %s as it does by name', async (_, make, status) => {
    const input = await make();
    const { stdout } = run([...verb, fileOf(input)]);
    expect(run([...verb, '-'], { input })).toMatchObject({ status, stdout });
  });
});

test('cat gives the records before a hole, and decodeSequence every zero', () => {
  expect(parseLines(run(['cat', '-'], { input: torn }).stdout)).toEqual(two);
  expect([...decodeSequence(torn)]).toHaveLength(4098);
});

describe.each(['file', 'pipe'])('import --from cbor of a %s', (kind) => {
  function imported(input) {
    const output = newFile();
    const name = kind === 'file' ? fileOf(input) : '-';
    return { output, ...run(['import', '--from', 'cbor', name, output], { input }) };
  }

  test('skips a hole at the end, and says so', () => {
    const { output, status, stderr } = imported(torn);
    expect([status, recordsOf(output)]).toEqual([3, two]);
    expect(stderr).toMatch(/4096 zero bytes/);
  });

  test('fails at a hole that records follow', () => {
    const { output, status, stderr } = imported(holed);
    expect([status, stderr]).toEqual([1, expect.stringMatching(/zero bytes/)]);
    expect(existsSync(output) ? recordsOf(output) : two).toEqual(two);
  });

  test('keeps the zeros of a sealed log', async () => {
    const { output, status } = imported(await sealed(ofZeros));
    expect([status, openSequence(output).length]).toEqual([0, ofZeros.length]);
  });
});

/** The records that a printer gives for these chunks, and the code of its error. */
function printed(chunks) {
  const [printer, output] = [new Printer({ format: 'cbor' }), []];
  let code;
  try {
    for (const chunk of chunks) for (const piece of printer.logBytes(chunk)) output.push(piece);
    for (const piece of printer.end()) output.push(piece);
  } catch (error) {
    code = error.code;
  }
  return { values: [...decodeSequence(Buffer.concat(output))], code };
}

function opened(bytes) {
  const [log, values] = [openSequence(bytes), []];
  try {
    for (let n = 0; log.at(n) !== undefined; n++) values.push(log.at(n));
  } catch (error) {
    return { values, code: error.code };
  }
  return { values, code: log.info().tornBytes > 0 ? 'ERR_TRUNCATED' : undefined };
}

test('chunks of any size give what the file gives', async () => {
  const value = fc.constantFrom(7, 0, true, 'text', { n: 0 }, [1, 2], new Uint8Array(40));
  const stretch = fc.oneof(
    fc.array(value, { maxLength: 30 }),
    fc.constantFrom(5, 31, 32, 33, 500, 512, 5000).map((count) => range(count, () => 0)),
  );
  const input = fc.record({
    values: fc.array(stretch, { maxLength: 4 }).map((stretches) => stretches.flat()),
    end: fc.constantFrom('whole', 'sealed', 'zeroed'),
    size: fc.constantFrom(1, 2, 7, 31, 32, 100, 10_000),
  });
  const seen = new Set();
  await fc.assert(
    fc.asyncProperty(input, async ({ values, end, size }) => {
      const zeroed = [encode('x'.repeat(60)).subarray(0, 20), zeros(100)];
      const bytes =
        end === 'sealed'
          ? await sealed(values, { checksums: true })
          : Buffer.concat([unsealed(values), ...(end === 'zeroed' ? zeroed : [])]);
      const chunks = range(Math.ceil(bytes.length / size), (k) =>
        bytes.subarray(k * size, (k + 1) * size),
      );
      const expected = opened(bytes);
      expect(printed(chunks)).toEqual(expected);
      seen.add(expected.code);
    }),
    seeded(400),
  );
  expect(seen).toEqual(new Set([undefined, 'ERR_TRUNCATED', 'ERR_DAMAGED']));
});

test('zeros that too much follows are judged at the end', async () => {
  const values = [{}, ...range(40, () => 0), ...range(20, () => 'x'.repeat(2 ** 20))];
  const { values: read, code } = printed([await sealed(values)]);
  expect([read.length, code]).toEqual([values.length, undefined]);
  await expect(importJson(unsealed(values), newFile(), { from: 'cbor' })).rejects.toThrow(
    /40 zero bytes/,
  );
});

test('a gigabyte of zeros takes no memory', () => {
  const { stdout } = runScript(`
    import { encode, Printer } from 'cborseek';
    const [printer, zeros] = [new Printer(), new Uint8Array(2 ** 20)];
    Array.from(printer.logBytes(encode({})));
    for (let n = 0; n < 1024; n++) Array.from(printer.logBytes(zeros));
    console.log(printer.count, process.memoryUsage.rss() < 2 ** 28);
  `);
  expect(stdout).toBe('1 true\n');
});
