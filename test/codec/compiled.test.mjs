// Sets of keys that prove common get code of their own, which must do what the loops do.
import fc from 'fast-check';
import { decode, encode } from 'cborseek';
import { anyValue } from '../support/arbitraries.mjs';
import { coded, range, runScript, seeded, toHex } from '../support/index.mjs';

const COMMON = 1200;

function makeCommon(object) {
  for (let n = 0; n < COMMON; n++) decode(encode([object, 'x'.repeat(99)]));
}

test('any values, under keys that were compiled for others', () => {
  makeCommon({ a: 1, b: 'text', c: 0.5, d: { a: null }, e: [true], f: false });
  const property = fc.property(fc.array(anyValue, { minLength: 6, maxLength: 6 }), (values) => {
    const object = Object.fromEntries(values.map((value, i) => ['abcdef'[i], value]));
    expect(encode(object).subarray(1)).toEqual(
      new Uint8Array(
        Buffer.concat(
          Object.entries(object)
            .flat()
            .map((one) => encode(one)),
        ),
      ),
    );
    const [decoded] = decode(encode([object, 'x'.repeat(99)]));
    expect(Object.values(decoded)).toEqual(values.map((value) => decode(encode(value))));
  });
  fc.assert(property, seeded(300));
});

test('keys stay text', () => {
  const keys = [
    '"]; globalThis.ran = 1; //',
    '${(globalThis.ran = 1)}',
    '\\',
    '\n\u2028',
    '`',
    'é😀',
    '',
    '0',
    'value',
    'slot',
    'constructor2',
  ];
  const object = Object.fromEntries(keys.map((key, n) => [key, n]));
  const [first, withProto] = [toHex(encode(object)), JSON.parse('{"__proto__":1}')];
  makeCommon(object);
  makeCommon(withProto);
  expect([toHex(encode(object)), globalThis.ran]).toEqual([first, undefined]);
  expect(decode(encode(object))).toEqual(object);
  expect(toHex(encode(withProto))).toBe('a1695f5f70726f746f5f5f01');
});

test('more, fewer, inherited and reordered keys are each written as they are', () => {
  makeCommon({ p: 1, q: 2 });
  const hidden = Object.defineProperty({ p: 1 }, 'q', { value: 2 });
  for (const object of [{ p: 1 }, { q: 2, p: 1 }, { p: 1, q: 2, r: 3 }, hidden, {}])
    expect(Object.entries(decode(encode(object)))).toEqual(Object.entries(object));
  expect(decode(encode({ p: 1, q: { toJSON: (key) => key } }))).toEqual({ p: 1, q: 'q' });
});

test('a refusal names its place', () => {
  makeCommon({ outer: { ok: 1, bad: 2 } });
  expect(() => encode({ outer: { ok: 1, bad: Symbol() } })).toThrow(
    coded('ERR_UNENCODABLE', { message: expect.stringContaining('$.outer.bad') }),
  );
});

test('writers and known texts stay right when the caches start afresh', () => {
  const usual = { level: 'info', http: { method: 'GET', sometimes: 1 } };
  makeCommon(usual);
  for (let n = 0; n < 150_000; n++) encode({ [`key ${n}`]: 1 });
  for (const n of range(9000)) decode(encode({ [`key ${n}`]: 'info' }));
  for (const object of [
    { http: { other: 2 } },
    usual,
    { level: 'warn', http: { method: 1, z: 2 } },
  ])
    expect(decode(encode([object, 'x'.repeat(99)]))[0]).toEqual(object);
});

test('the bytes are the same where code generation is forbidden', () => {
  const script = `import { createHash } from 'node:crypto';
    import { encode } from 'cborseek';
    const hash = createHash('sha256');
    for (let n = 0; n < 3000; n++) hash.update(encode({ n, text: 'é' + n, at: { x: n / 3, list: [{ y: n }] } }));
    console.log(hash.digest('hex'));`;
  const { stdout } = runScript(script);
  expect(stdout).toMatch(/^[0-9a-f]{64}$/m);
  expect(runScript(script, { flags: ['--disallow-code-generation-from-strings'] }).stdout).toBe(
    stdout,
  );
});
