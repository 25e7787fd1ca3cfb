import { buildIndex, decode, encode, encodeIndexed, Keyword, openDocument, Tagged } from 'cborseek';
import { coded, fromHex, range, toHex } from '../support/index.mjs';
import { checkCursor } from '../support/walk.mjs';

const rootOf = (value, options) => openDocument(encodeIndexed(value, options)).root;
const rootOfHex = (hex, options) => openDocument(fromHex(hex), options).root;

test.each([
  ['00', 'integer', undefined, undefined],
  ['c24101', 'integer', undefined, 2],
  ['f93c00', 'float', undefined, undefined],
  ['62c3a9', 'text', 2, undefined],
  ['d827623a61', 'text', 1, 39],
  ['5f4101420203ff', 'bytes', 3, undefined],
  ['9f0102ff', 'array', 2, undefined],
  ['d84d4401000200', 'array', 2, 77],
  ['d9d9f7bf616101ff', 'map', 1, undefined],
  ['d81b826150a1617801', 'map', 1, 27],
  ['d90103a10102', 'map', 1, 259],
  ['f5', 'boolean', undefined, undefined],
  ['f6', 'null', undefined, undefined],
  ['f7', 'undefined', undefined, undefined],
  ['f0', 'simple', undefined, undefined],
  ['c100', 'tag', undefined, 1],
  ['d901028101', 'tag', undefined, 258],
])('%s is a %s', (hex, type, length, tag) => {
  const root = rootOfHex(hex);
  expect([root.type, root.length, root.tag, root.offset, root.byteLength]).toEqual([
    type,
    length,
    tag,
    0,
    hex.length / 2,
  ]);
});

test('skipping a tag skips its content, and a string ends where it says', () => {
  expect(rootOfHex('82 d903e8820102 617a').get(1).value()).toBe('z');
  const root = rootOfHex(`7828${'61'.repeat(40)}7a`);
  expect([root.value(), root.byteLength]).toEqual(['a'.repeat(40), 42]);
});

test('a step is a key in a map and a position in an array', () => {
  const keys = [1, -1, '1', 2n ** 70n, 1.5, true, null, fromHex('01'), 'é'.repeat(40)];
  const root = rootOf({ map: new Map(keys.map((key, i) => [key, i])), list: ['a', 'b'] });
  expect(keys.map((key) => root.get('map', key).value())).toEqual(range(keys.length));
  expect([-0, 1n, -1, -2].map((step) => root.get('list', step).value())).toEqual([
    'a',
    'b',
    'b',
    'a',
  ]);
  for (const step of [2, -3, '0', 0.5]) expect(root.get('list', step)).toBeUndefined();
  expect(root.get().offset).toBe(0);
  expect(() => root.get(undefined)).toThrow(coded('ERR_INVALID_ARGUMENT'));
});

test('text finds a keyword, unless a text key has that name', () => {
  expect(rootOfHex('a1 d827623a61 01').get('a').value()).toBe(1);
  const both = rootOfHex('a2 d827623a61 01 6161 02');
  expect([both.get('a').value(), both.get(new Keyword('a')).value()]).toEqual([2, 1]);
  expect([...both.keys()]).toEqual([...both.value().keys()]);
});

test('the first of duplicate keys wins, as in a full decode', () => {
  const root = rootOfHex('bf 616101 616202 78016103 ff');
  expect(root.get('a').value()).toBe(1);
  expect([...root.entries()].map(([key, child]) => [key, child.value()])).toEqual(
    Object.entries(root.value()),
  );
});

test.each([
  ['http.status', 200],
  ['id.orig_h', 'literal'],
  ['id.port', 53],
  ['a.b.c', 'backtracked'],
  ['tags.1', 'y'],
  ['tags.-2', 'x'],
  ['tags.01', undefined],
  ['ints.7', 'seven'],
  ['/id/orig_h', 'nested'],
  ['/x~1y/~0', 1],
  ['/', 'empty'],
  ['http.status.more', undefined],
])('the path %s finds %j', (path, expected) => {
  const root = rootOf({
    http: { status: 200 },
    id: { orig_h: 'nested', port: 53 },
    'id.orig_h': 'literal',
    'a.b': {},
    a: { 'b.c': 'backtracked' },
    tags: ['x', 'y'],
    ints: new Map([[7, 'seven']]),
    'x/y': { '~': 1 },
    '': 'empty',
  });
  expect(root.path(path)?.value()).toBe(expected);
});

test('iteration is lazy, so a value that was never finished is readable up to its cut', () => {
  const blocks = rootOfHex(`83 65432d444e53 a0 9f ${'8101'.repeat(100)} 82`).get(2);
  const seen = [];
  expect(() => {
    for (const block of blocks) seen.push(block.value());
  }).toThrow(coded('ERR_TRUNCATED'));
  expect(seen).toHaveLength(100);
  expect(blocks.get(99).value()).toEqual([1]);
  expect(() => [...blocks.get(0, 0)]).toThrow(coded('ERR_WRONG_TYPE'));
});

test('indefinite lengths are navigable at any size', () => {
  const elements = range(100, (i) => toHex(encode(i))).join('');
  const entries = range(100, (i) => toHex(encode(`k${i}`)) + toHex(encode(i))).join('');
  checkCursor(rootOfHex(`bf 6161 9f${elements}ff 6162 bf${entries}ff 6163 9fff ff`), {
    a: range(100),
    b: Object.fromEntries(range(100, (i) => [`k${i}`, i])),
    c: [],
  });
});

test('one cell of a typed array, of either byte order', () => {
  expect(rootOfHex('d84944 fffe 0003').get(0).value()).toBe(-2);
  const cell = rootOf({ a: Float32Array.of(1, 2.5) }).get('a', -1);
  expect([cell.type, cell.value(), cell.byteLength, toHex(cell.raw())]).toEqual([
    'float',
    2.5,
    4,
    'fa40200000',
  ]);
  expect([...rootOf(BigUint64Array.of(1n, 2n ** 64n - 1n)).asSequence()]).toEqual([
    1,
    2n ** 64n - 1n,
  ]);
});

test('another tag is opaque unless its handler keeps the structure', () => {
  const bytes = encode(new Tagged(4000, { a: 1 }));
  expect(openDocument(bytes).root.get('a')).toBeUndefined();
  expect(
    openDocument(bytes, { tags: [{ tag: 4000, keepsStructure: true }] })
      .root.get('a')
      .value(),
  ).toBe(1);
});

test('raw() stands alone and keeps what JavaScript would lose', () => {
  const row = rootOfHex(
    'd90100 82 63616263 d99ae182 82d819006162 81 82 f94000 c1fb41d9000000000001',
  ).get(1, 0);
  expect(toHex(row.raw())).toBe('a263616263f940006162c1fb41d9000000000001');
});

describe('a large map', () => {
  const entries = range(3000, (i) => [`key-${(i * 7919) % 3000}`, [i, i, i]]);

  test.each([
    ['sorted', { profile: 'archival' }],
    ['unsorted', {}],
    ['of references', { stringref: true }],
  ])('that is %s gives every hit and miss', (_, options) => {
    const map = rootOf([entries.map(([key]) => key), Object.fromEntries(entries)], options).get(1);
    for (const [key, value] of entries) {
      expect(map.get(key).value()).toEqual(value);
      expect(map.get(`${key}!`)).toBeUndefined();
    }
    for (const key of ['', 'zzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzz', 5, null])
      expect(map.get(key)).toBeUndefined();
  });

  test('that is sorted finds keys with long heads, chunks and keywords', () => {
    const plain = range(200, (i) => `${toHex(encode(`k${100 + i}`))}00`).join('');
    for (const [last, key] of [
      ['790001 61', 'a'],
      ['7f6162ff', 'b'],
      ['d827623a63', 'c'],
    ]) {
      const document = openDocument(
        buildIndex(fromHex(`b8c9 ${plain} ${last} 07`), { kind: 'document' }),
      );
      expect(document.info().nodes).toBe(1);
      expect(document.root.get(key).value()).toBe(7);
    }
  });
});

test('an index spares a look-up the bytes before it', () => {
  const bytes = encodeIndexed(
    { rows: range(1000, (i) => [i]), after: 'found' },
    { checksums: false },
  );
  bytes[openDocument(bytes).root.get('rows', 500).offset] = 0x1c;
  expect(openDocument(bytes).root.get('rows', 900, 0).value()).toBe(900);
  expect(openDocument(bytes).root.get('after').value()).toBe('found');
  expect(() => openDocument(bytes, { index: 'ignore' }).root.get('after')).toThrow(
    coded('ERR_MALFORMED'),
  );
  expect(() => decode(bytes)).toThrow(coded('ERR_MALFORMED'));
});

test.each([{}, { shapes: true, stringref: true }, { stride: 0 }])(
  'asSequence() reads as a log (%j)',
  (options) => {
    const records = range(300, (n) => ({ n, text: 'abc' }));
    const root = rootOf({ records }, options);
    const rows = root.get('records').asSequence();
    expect([rows.length, rows.at(-1), rows.at(300), rows.cursor(7).get('n').value()]).toEqual([
      300,
      records[299],
      undefined,
      7,
    ]);
    expect([...rows.values({ start: 10, end: 50, reverse: true })]).toEqual(
      records.slice(10, 50).reverse(),
    );
    rows.close();
    expect(() => rows.at(0)).toThrow(coded('ERR_CLOSED'));
    expect(root.length).toBe(1);
    expect(() => root.asSequence()).toThrow(coded('ERR_WRONG_TYPE'));
  },
);

test('a zipper moves and knows its path', () => {
  const top = rootOf({ a: [10, 20, 30], b: { c: 1 }, d: [] }).zipper();
  const thirty = top.down().down(-1);
  expect([thirty.path, thirty.cursor.value(), thirty.right()]).toEqual([['a', 2], 30, undefined]);
  expect(thirty.left().left().cursor.value()).toBe(10);
  expect(thirty.left().left().left()).toBeUndefined();
  expect(thirty.up().right().down().path).toEqual(['b', 'c']);
  expect([top.down('b').left().path, top.down('b').right().path]).toEqual([['a'], ['d']]);
  expect([top.up(), top.right(), top.down('d').down(), top.down('x'), thirty.down()]).toEqual(
    Array(5).fill(undefined),
  );
});

describe('offsets', () => {
  const value = { list: [1, 2.5, 3], rows: [{ id: 1 }, { id: 2 }], name: 'abc', again: 'abc' };
  const { offsets } = openDocument(encode(value, { shapes: true, stringref: true }));
  const { root } = offsets;

  test('walk, count, read and fold', () => {
    const list = offsets.get(root, 'list');
    expect([
      offsets.length(list),
      offsets.type(list),
      offsets.number(offsets.get(list, 1)),
    ]).toEqual([3, 'array', 2.5]);
    expect(offsets.fold(list, 0, (sum, child) => sum + offsets.number(child))).toBe(6.5);
    expect(offsets.foldEntries(root, [], (keys, key) => [...keys, key])).toEqual(
      Object.keys(value),
    );
    expect(offsets.value(offsets.path(root, 'again'))).toBe('abc');
    expect(offsets.cursor(offsets.get(root, 'rows', 1, 'id')).value()).toBe(2);
  });

  test('-1 and -2 pass through look-ups, and readers refuse them', () => {
    expect([
      offsets.get(root, 'nothing'),
      offsets.get(-1, 'a'),
      offsets.get(root, 'rows', 0),
      offsets.path(-2, 'id'),
    ]).toEqual([-1, -1, -2, -2]);
    for (const read of ['value', 'number', 'length', 'type', 'cursor', 'fold']) {
      expect(() => offsets[read](-1)).toThrow(coded('ERR_PATH_ABSENT'));
      expect(() => offsets[read](-2)).toThrow(coded('ERR_WRONG_TYPE'));
    }
    expect(() => offsets.number(root)).toThrow(coded('ERR_WRONG_TYPE'));
    expect(() => offsets.value(2 ** 50)).toThrow(coded('ERR_TRUNCATED'));
  });
});

test('a frame may count from a foreign header, or from after it', () => {
  const header = fromHex('ff0100002a');
  const value = range(300, (i) => `text ${i % 7}`);
  const based = buildIndex(Buffer.concat([header, encode(value)]), { kind: 'document', offset: 5 });
  for (const bytes of [based, Buffer.concat([header, encodeIndexed(value, { stringref: true })])]) {
    const document = openDocument(bytes, { offset: 5, index: 'verify' });
    expect(document.info()).toMatchObject({ index: 'used', nodes: 1 });
    checkCursor(document.root, value);
  }
});
