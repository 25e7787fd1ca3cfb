import { deepStrictEqual } from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { decode, encode, Keyword, openDocument, Simple, Tagged } from 'cborseek';
import { mapOf } from '../support/boring.mjs';
import { coded, describeWithShared, fromHex, shared, toHex } from '../support/index.mjs';

function revive(value) {
  if (Array.isArray(value)) return value.map(revive);
  if (typeof value !== 'object' || value === null) return value;
  if ('int' in value) return BigInt(value.int);
  if ('float' in value) return Number(value.float);
  if ('bytes' in value) return fromHex(value.bytes);
  if ('map' in value) return mapOf(revive(value.map));
  if ('simple' in value) return value.simple === 23 ? undefined : new Simple(value.simple);
  const content = revive(value.value);
  if (value.tag > 1) return new Tagged(value.tag, content);
  return new Date(value.tag === 0 ? content : content * 1000);
}

describeWithShared('fixtures/cbor', 'the public vectors', () => {
  const files = ['appendix-a', 'good', 'spike', 'bad'].map((name) => `cbor-wg/${name}`);
  const vectors = [...files, 'rfc8949-appendix-f'].flatMap((name) =>
    JSON.parse(readFileSync(shared(`fixtures/cbor/${name}.json`), 'utf8')),
  );
  const valid = vectors.filter(({ fail }) => !fail);

  test('are all here', () => expect(vectors).toHaveLength(1475));

  test('decode to their values, whole and through a cursor', () => {
    for (const { hex, value } of valid) {
      deepStrictEqual(decode(fromHex(hex)), revive(value), hex);
      const document = openDocument(fromHex(hex));
      deepStrictEqual(document.root.value(), revive(value), hex);
      expect(document.root.byteLength).toBe(hex.length / 2);
      expect(toHex(document.root.raw())).toBe(hex);
      document.close();
    }
  });

  test('encode back, where a JavaScript value keeps what the bytes said', () => {
    const loses = ({ value, hex }) =>
      value?.tag === 0 ||
      (value?.float === 'NaN' && hex !== 'f97e00') ||
      (value?.float !== '-0' && Number.isSafeInteger(Number(value?.float)));
    const kept = valid.filter((vector) => vector.roundtrip && !loses(vector));
    expect(kept.length).toBeGreaterThan(500);
    for (const { hex } of kept) {
      const profile = hex.startsWith('f') ? 'canonical' : 'default';
      expect(toHex(encode(decode(fromHex(hex)), { profile }))).toBe(hex);
    }
  });

  test('fail as marked', () => {
    const anyFault = expect.stringMatching(
      /^ERR_(TRUNCATED|MALFORMED|INVALID_UTF8|BAD_TAG_CONTENT)$/,
    );
    for (const { hex, error } of vectors.filter(({ fail }) => fail)) {
      const code = { truncated: 'ERR_TRUNCATED', syntax: 'ERR_MALFORMED' }[error];
      expect(() => decode(fromHex(hex))).toThrow(coded(code ?? anyFault));
      if (code) expect(() => openDocument(fromHex(hex)).root.byteLength).toThrow(coded(code));
    }
  });
});

describeWithShared('fixtures/boring/upstream', "boring's own files", () => {
  const read = (name) => readFileSync(shared('fixtures/boring/upstream', name));

  test('fixture.cbor decodes', () => {
    const value = decode(read('fixture.cbor'));
    expect(Object.keys(value)).toHaveLength(26);
    expect(value).toMatchObject({
      keyword: 'user/name',
      symbol: new Tagged(39, 'my.ns/sym'),
      'string-utf8': 'héllo wörld 💩',
      bignum: 2n ** 64n,
      set: new Set([1, 2, 3]),
      record: new Tagged(27, ['gen-interop-fixture/Point', { x: 3, y: 4 }]),
      instant: new Date('2009-02-13T23:31:30.123Z'),
      'long-array': BigInt64Array.of(1n, -2n, 3n),
      'sr-threshold': ['abc', 'abc', 'wxyz', 'wxyz'],
      ragged: [{ a: null, b: 1, c: 2 }, { a: 3, c: 4 }, { a: 5 }],
    });
    const { root } = openDocument(read('fixture.cbor'), { keywords: 'preserve' });
    expect(root.get('keyword-bare').value()).toBe(new Keyword('simple'));
  });

  test('canonical_fixture.cbor decodes, and we write its two canonical orders', () => {
    const cases = decode(read('canonical_fixture.cbor'));
    expect(cases).toHaveLength(990);
    const toValue = (bytes) => decode(bytes, { keywords: 'preserve' });
    let compared = 0;
    for (const [label, bytes, lengthFirst, bytewise, flags] of cases) {
      if ([...flags].length > 0) continue;
      const value = toValue(bytes);
      // A whole float, for one, comes back as an integer, and so as other bytes.
      if (toHex(encode(value)) !== toHex(bytes)) continue;
      compared++;
      expect([label, toHex(encode(value, { profile: 'canonical-rfc7049' }))]).toEqual([
        label,
        toHex(lengthFirst),
      ]);
      expect([label, toHex(encode(value, { profile: 'canonical' }))]).toEqual([
        label,
        toHex(bytewise.length ? bytewise : lengthFirst),
      ]);
    }
    expect(compared).toBeGreaterThan(500);
  });
});
