import { readFileSync } from 'node:fs';
import { buildIndex, decode, encode, encodeIndexed, Keyword, openDocument } from 'cborseek';
import { Raw, Tagged } from 'cborseek';
import { applyPatch, parsePatch } from 'cborseek/edit';
import { goldenFiles } from '../../support/boring.mjs';
import { coded, describeWithShared, fromHex, range, shared, toHex } from '../../support/index.mjs';
import { add, check, copy, move, readDocument, remove, replace } from './support.mjs';

const patchedHex = (hex, ...patch) => toHex(applyPatch(fromHex(hex), patch));
const plain = (hex) => hex.replaceAll(' ', '');

describeWithShared('fixtures/json-patch', 'the public JSON Patch cases', () => {
  const cases = ['tests.json', 'spec_tests.json']
    .flatMap((name) => JSON.parse(readFileSync(shared('fixtures/json-patch', name), 'utf8')))
    .filter(({ disabled }) => !disabled)
    .map((one) => [one.comment ?? one.error ?? JSON.stringify(one.patch), one]);
  const encodings = [{}, { profile: 'canonical' }, { stringref: true, shapes: true }];

  test.each(cases)('%s', (_, { doc, patch, expected, error }) => {
    for (const options of encodings) {
      const apply = () => decode(applyPatch(encode(doc, options), patch));
      if (error === undefined) expect(apply()).toEqual(expected);
      else expect(apply).toThrow(coded(expect.stringMatching(/BAD_PATCH|ABSENT|TEST_FAILED/)));
    }
  });
});

test.each(goldenFiles.filter(({ edit }) => edit))("boring's $file is our edit too", (golden) => {
  const { from, op, path, to } = golden.edit;
  const pointer = `/${path.join('/')}`;
  const before = goldenFiles.find(({ file }) => file === from).bytes;
  const after = applyPatch(before, [op === 'set' ? replace(pointer, to) : remove(pointer)]);
  expect(readDocument(after).value).toEqual(golden.value);
  expect(toHex(after)).toBe(toHex(golden.bytes));
});

describe("boring's faults", () => {
  test('an indexed container that is replaced by one as long gets new anchors', () => {
    const texts = range(200, (i) => 'x'.repeat(i % 23)).sort();
    const before = encodeIndexed({ texts });
    const after = applyPatch(before, [replace('/texts', texts.toReversed())]);
    expect(readDocument(after)).toMatchObject({ nodes: 1, dataEnd: readDocument(before).dataEnd });
    const { root } = openDocument(after);
    expect(range(200, (i) => root.get('texts', i).value())).toEqual(texts.toReversed());
  });

  test.each(['1a00000001', 'f93c00', '7f6161ff', '9f01ff', 'b90000'])(
    'the old value %s is measured as it is stored',
    (old) => expect(patchedHex(`82 ${old} 07`, replace('/0', 5))).toBe('820507'),
  );

  test.each([
    ['added', add('/0', 'new'), ['new', 'abc', 'def', 'abc', 'def']],
    ['removed', remove('/0'), ['def', 'abc', 'def']],
    ['replaced', replace('/0', 'xyz'), ['xyz', 'def', 'abc', 'def']],
    ['moved', move('/0', '/1'), ['def', 'abc', 'abc', 'def']],
  ])('references keep their meaning when a string is %s', (_, operation, expected) => {
    const bytes = encode(['abc', 'def', 'abc', 'def'], { stringref: true });
    expect(decode(applyPatch(bytes, [operation]))).toEqual(expected);
  });
});

describe('what a patch does not touch', () => {
  // A keyword, 2.0, a time in microseconds, a wide 1, a NaN with a payload and chunked text.
  const odd = plain('86 d827623a6b fb4000000000000000 c1fb41d954fc4007e6b4 190001 f97e01 7f6161ff');

  test('keeps its bytes beside an edit, and when it is moved or copied', () => {
    expect(patchedHex(`82 ${odd} 00`, replace('/1', 1))).toBe(`82${odd}01`);
    expect(patchedHex(`82 ${odd} 00`, move('/0', '/-'))).toBe(`8200${odd}`);
    expect(patchedHex(`81 ${odd}`, copy('/0', '/0'))).toBe(`82${odd}${odd}`);
  });

  test.each([{ stringref: true }, { shapes: true }, { shapedMaps: true }])(
    'keeps its bytes when %j has to be expanded',
    (options) => {
      const row = () => ({ odd: new Raw(fromHex(odd)), name: 'repeated', another: 1 });
      const value = range(4, row);
      const patched = applyPatch(encode(value, options), [remove('/0/name'), remove('/1/name')]);
      delete value[0].name;
      delete value[1].name;
      expect(toHex(patched)).toBe(toHex(encode(value)));
    },
  );

  test('keeps references and shapes where no meaning changes', () => {
    const options = { stringref: true, shapes: true };
    const rows = range(100, (n) => ({ n, level: 'info' }));
    const patch = [replace('/7/n', 1e6), remove('/9')];
    const patched = applyPatch(encodeIndexed(rows, options), patch);
    rows[7].n = 1e6;
    rows.splice(9, 1);
    expect(toHex(patched)).toBe(toHex(encodeIndexed(rows, options)));
  });

  test('includes a header of your own, and the input', () => {
    const value = { list: range(300) };
    const bytes = Buffer.concat([Buffer.from('HEAD'), encodeIndexed(value)]);
    const before = toHex(bytes);
    const patched = applyPatch(bytes, [replace('/list/0', 'first')], { offset: 4 });
    expect(String(patched.subarray(0, 4))).toBe('HEAD');
    expect(readDocument(patched, { offset: 4 })).toMatchObject({
      nodes: 1,
      value: { list: value.list.with(0, 'first') },
    });
    expect(toHex(bytes)).toBe(before);
  });
});

describe('maps', () => {
  test('get new keys in their places if sorted, and else at the end', () => {
    const keysAfter = (value) =>
      Object.keys(decode(applyPatch(encode(value), [add('/e', 0), add('/c', 0)]))).join('');
    expect(keysAfter({ b: 0, d: 0, ff: 0 })).toBe('bcdeff');
    expect(keysAfter({ d: 0, b: 0 })).toBe('dbec');
  });

  test.each(['canonical', 'canonical-rfc7049'])('that are in both orders follow %s', (profile) => {
    const map = new Map([[24, 0]]);
    const patched = applyPatch(encode(map), [add('/-1', 0)], { profile });
    expect(toHex(patched)).toBe(toHex(encode(map.set(-1, 0), { profile })));
  });

  test('of keywords or integers are reached by name, and get keys of their kind', () => {
    const id = new Keyword('id');
    const bytes = encode([new Map([[id, 1]]), new Map([[1, 'a']])]);
    const patch = [replace('/0/id', 2), add('/0/name', 3), add('/1/-5', 'b'), remove('/1/1')];
    expect(decode(applyPatch(bytes, patch), { keywords: 'preserve' })).toEqual([
      new Map([
        [id, 2],
        [new Keyword('name'), 3],
      ]),
      new Map([[-5, 'b']]),
    ]);
  });

  test('lose the hidden duplicates of a key that is removed or replaced', () => {
    const twice = 'a3 616101 616202 616103';
    expect(patchedHex(twice, remove('/a'))).toBe('a1616202');
    expect(patchedHex(twice, replace('/a', 9))).toBe('a2616109616202');
  });

  test('and arrays of indefinite length stay so', () => {
    expect(patchedHex('bf 6161 9f01ff ff', add('/a/-', 2), add('/b', 3), remove('/a/0'))).toBe(
      plain('bf 6161 9f02ff 616203 ff'),
    );
  });
});

test('a typed array takes numbers that it holds exactly', () => {
  const bytes = encode({ cells: Int16Array.of(1, 2, 3) });
  const patch = [replace('/cells/0', -300), move('/cells/1', '/two'), add('/cells/-', 9)];
  expect(decode(applyPatch(bytes, patch))).toEqual({ cells: Int16Array.of(-300, 3, 9), two: 2 });
  for (const value of [32_768, 0.5, 'text'])
    expect(() => applyPatch(bytes, [add('/cells/0', value)])).toThrow(coded('ERR_BAD_PATCH'));
});

test.each([
  ['f93c00', 1, true],
  ['c24101', 1, true],
  ['d827623a6b', 'k', true],
  ['d90102820102', new Set([2, 1]), true],
  ['d84d4401000200', [1, 2], true],
  ['1b0020000000000001', 2 ** 53, false],
  ['c101', 1, false],
  ['d90fa001', new Tagged(4001, 1), false],
  ['f6', undefined, false],
])('`test` of %s against %p gives %p', (hex, value, equal) => {
  const apply = () => patchedHex(hex, check('', value));
  if (equal) expect(apply()).toBe(hex);
  else expect(apply).toThrow(coded('ERR_TEST_FAILED'));
});

describe('the index', () => {
  const value = { head: 'a', list: range(400, (n) => ({ n })), tail: range(400) };

  test.each([
    ['a longer leaf', replace('/head', 'x'.repeat(70_000))],
    ['a leaf between anchors', replace('/list/203/n', 'longer')],
    ['a removal', remove('/list/5')],
    ['a new container', add('/list/9/more', range(500))],
    ['a move', move('/tail', '/list/0')],
  ])('after %s is what indexing anew would give', (_, operation) => {
    const patched = applyPatch(encodeIndexed(value, { stride: 5 }), [operation]);
    expect(toHex(patched)).toBe(toHex(buildIndex(patched, { kind: 'document', stride: 5 })));
  });

  test('is not added to a document that has none', () => {
    expect(readDocument(applyPatch(encode(value), [remove('/head')])).sealed).toBe(false);
  });
});

describe('refusals', () => {
  const bytes = encode({ a: [1] });

  test.each([
    [{}, 'ERR_BAD_PATCH', /array of operations/],
    [[7], 'ERR_BAD_PATCH', /operation 0: it is not an object/],
    [[remove('a')], 'ERR_BAD_PATCH', /JSON Pointer/],
    [[remove('/a~2')], 'ERR_BAD_PATCH', /`~`/],
    [[remove('')], 'ERR_BAD_PATCH', /without a value/],
    [[move('/a', '/a/0')], 'ERR_BAD_PATCH', /into itself/],
    [[add('/b', 1), remove('/c')], 'ERR_PATH_ABSENT', /operation 1 \(remove "\/c"\)/],
    [[remove('/a/-1')], 'ERR_PATH_ABSENT', /positions from 0/],
    [[add('/a/0/b', 1)], 'ERR_PATH_ABSENT', /"0" is not an array or a map/],
    [[add('/b', () => {})], 'ERR_UNENCODABLE', /function/],
  ])('%j is %s', (patch, code, message) => {
    const refusal = coded(code, { message: expect.stringMatching(message) });
    expect(() => applyPatch(bytes, patch)).toThrow(refusal);
  });

  test.each([
    ['', 'ERR_TRUNCATED'],
    ['8201', 'ERR_TRUNCATED'],
    ['810101', 'ERR_TRAILING_DATA'],
    ['81ff', 'ERR_MALFORMED'],
  ])('the bytes "%s" are %s', (hex, code) => expect(() => patchedHex(hex)).toThrow(coded(code)));

  test('copies that double the document stop at maxExpansion', () => {
    const patch = range(60, () => copy('', '/a/-'));
    expect(() => applyPatch(bytes, patch, { maxExpansion: 1e5 })).toThrow(coded('ERR_LIMIT'));
  });

  test('moves that expand references stop at maxItemBytes', () => {
    const references = encode(Array(100_000).fill('x'.repeat(100_000)), { stringref: true });
    const patch = range(90_000, () => move('/1', '/-'));
    expect(() => applyPatch(references, patch, { maxItemBytes: 1e7 })).toThrow(coded('ERR_LIMIT'));
  });

  test('moves that nest without end stop at maxDepth', () => {
    const wrap = [add('/b', []), move('/a', '/b/0'), move('/b', '/a')];
    const patch = range(20_000, () => wrap).flat();
    expect(() => applyPatch(bytes, patch)).toThrow(coded('ERR_LIMIT'));
  });
});

test('a long patch does not go over its containers again for each operation', () => {
  const count = 30_000;
  const keys = range(count, (i) => `k${count - i}`);
  const bytes = encode({ list: range(count), map: Object.fromEntries(keys.map((k) => [k, 0])) });
  const patch = keys.map((key, i) => move(`/list/${(count - 1 - i) >> 1}`, `/map/${key}`));
  const { list, map } = decode(applyPatch(bytes, patch));
  expect(list).toEqual([]);
  expect(new Set(Object.values(map)).size).toBe(count);
});

test('parsePatch keeps integers and whole floats as they are written', () => {
  const patch = parsePatch('[{"op":"add","path":"","value":[18446744073709551615,2.0]}]');
  const [big, two] = openDocument(applyPatch(encode(null), patch)).root;
  expect([big.value(), two.type]).toEqual([2n ** 64n - 1n, 'float']);
});
