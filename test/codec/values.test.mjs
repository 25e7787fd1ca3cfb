import { deepStrictEqual } from 'node:assert/strict';
import { runInNewContext } from 'node:vm';
import {
  CborseekError,
  decode,
  encode,
  Fixed,
  Keyword,
  openDocument,
  Raw,
  Simple,
  Tagged,
} from 'cborseek';
import { coded, fromHex, range, runScript, toHex } from '../support/index.mjs';

const read = (hex, options) => decode(fromHex(hex), options);
const written = (value, options) => toHex(encode(value, options));

test.each([
  ['3a90000000', -2415919105],
  ['1b001fffffffffffff', Number.MAX_SAFE_INTEGER],
  ['3b001ffffffffffffe', Number.MIN_SAFE_INTEGER],
  ['1b0020000000000000', 2n ** 53n],
  ['3b001fffffffffffff', -(2n ** 53n)],
  ['1b17979cfe3d85cd15', 1700000000123456789n],
  ['3bffffffffffffffff', -(2n ** 64n)],
  ['c249010000000000000000', 2n ** 64n],
  ['1a07ffffff', 2 ** 27 - 1],
  ['3a08000000', -(2 ** 27) - 1],
  ['fb8000000000000000', -0],
  ['fb4340000000000000', 2 ** 53],
  ['fb7ff8000000000000', NaN],
  ['f7', undefined],
  ['f0', new Simple(16)],
  ['f8ff', new Simple(255)],
  ['c1fb41e017df80001062', new Date('2038-06-13T00:00:00.002Z')],
  ['c120', new Date(-1000)],
  ['d9010283010203', new Set([1, 2, 3])],
  [
    'a2016161416b6162',
    new Map([
      [1, 'a'],
      [fromHex('6b'), 'b'],
    ]),
  ],
  ['a1695f5f70726f746f5f5fa1617801', JSON.parse('{"__proto__":{"x":1}}')],
  ['a268746f537472696e67016b636f6e7374727563746f7202', { toString: 1, constructor: 2 }],
  ['d84e480100000002000000', Int32Array.of(1, 2)],
  ['d8444101', Uint8ClampedArray.of(1)],
  ['d82763616263', new Tagged(39, 'abc')],
  ['dbffffffffffffffff00', new Tagged(2n ** 64n - 1n, 0)],
  ['c1fb7ff0000000000000', new Tagged(1, Infinity)],
])('%s reads and writes as the same value', (hex, value) => {
  deepStrictEqual(read(hex), value);
  expect(written(value)).toBe(hex);
});

test.each([
  ['c24105', 5],
  ['c3420001', -2],
  ['d8404101', Uint8Array.of(1)],
  ['d8414400010002', Uint16Array.of(1, 2)],
  ['d85048 3c00 c000 7c00 0001', Float32Array.of(1, -2, Infinity, 2 ** -24)],
  ['d85248 3ff8000000000000', Float64Array.of(1.5)],
  [
    'd90103a2613201613102',
    new Map([
      ['2', 1],
      ['1', 2],
    ]),
  ],
  ['d9d9f7 82 d9d9f701 a1 d9d9f76161 02', [1, { a: 2 }]],
  ['a3 616101 616202 616103', { a: 1, b: 2 }],
  ['a2 410101 410102', new Map([[Uint8Array.of(1), 1]])],
  ['bf 7f6161ff 01 780161 02 ff', { a: 1 }],
  ['a1 d827633a6964 d827623a78', { id: 'x' }],
  [
    'a2 d827623a61 01 6161 02',
    new Map([
      [new Keyword('a'), 1],
      ['a', 2],
    ]),
  ],
  [
    'a2 d827623a61 01 05 02',
    new Map([
      ['a', 1],
      [5, 2],
    ]),
  ],
  [
    'c0781b323032342d30332d30315430303a30303a30302e3939393939395a',
    new Date('2024-03-01T00:00:00.999Z'),
  ],
  ['c07819323031362d31322d33315432333a35393a36302d30313a3030', new Date('2017-01-01T01:00:00Z')],
])('%s decodes by the value rules, however often', (hex, value) => {
  // Key sets are learned over the first reads, and compiled after many.
  for (let round = 0; round < 100; round++) deepStrictEqual(read(hex), value);
});

test('every millisecond of a Date survives, in both forms', () => {
  for (const base of [0, -1e12, 1.7e12, 8.64e15 - 1000, -8.64e15]) {
    for (const ms of range(1000))
      expect(decode(encode(new Date(base + ms))).getTime()).toBe(base + ms);
  }
  expect(
    decode(encode(new Date(0), { dates: 'text' }), { tags: [{ tag: 0, decode: String }] }),
  ).toBe('1970-01-01T00:00:00Z');
  expect(decode(encode(new Date(1120), { dates: 'text' }))).toEqual(new Date(1120));
});

describe('text', () => {
  test.each(['', 'x'.repeat(100)])('a lone surrogate becomes U+FFFD after %j', (before) => {
    expect(written(`${before}k\ud83d`).endsWith('6befbfbd')).toBe(true);
    expect(decode(encode({ [`${before}\udc00`]: 1 }))).toEqual({ [`${before}\ufffd`]: 1 });
  });

  test.each([
    ['62', 'c181'],
    ['7866', `${'61'.repeat(100)}c181`],
    ['63', 'eda080'],
    ['64', 'f4908080'],
    ['61', 'e2'],
  ])('%s %s is invalid, or is replaced as TextDecoder does', (head, content) => {
    const replaced = new TextDecoder().decode(fromHex(content));
    for (const [hex, value] of [
      [head + content, replaced],
      [`a1${head}${content}01`, { [replaced]: 1 }],
    ]) {
      expect(read(hex, { invalidUtf8: 'replace' })).toEqual(value);
      expect(() => read(hex)).toThrow(coded('ERR_INVALID_UTF8'));
    }
  });

  test('nothing is cut at the edge of a buffer', () => {
    for (const edge of [24, 48, 256, 2048, 4096, 16384, 65536]) {
      for (const length of range(33, (i) => edge - 16 + i)) {
        for (const s of ['a'.repeat(length), 'é'.repeat(length)]) {
          for (const value of [s, { s, v: 1 }, [s, '', 'ü', 'z', s]])
            deepStrictEqual(decode(encode(value)), value);
        }
        const bytes = new Uint8Array(length).fill(7);
        deepStrictEqual(decode(encode([bytes, 1.5, 'a'])), [bytes, 1.5, 'a']);
      }
    }
  });

  test('a key never becomes code', () => {
    const value = { '": globalThis.evil = 1, "': 1, '\u2028\\': 2, '${x}`': 3 };
    for (let round = 0; round < 100; round++) deepStrictEqual(decode(encode(value)), value);
    expect(globalThis.evil).toBeUndefined();
  });
});

describe('maps', () => {
  test('a count past 16 bits', () => {
    const wide = Object.fromEntries(range(65537, (i) => [`k${i}`, i]));
    expect(written(wide).slice(0, 10)).toBe('ba00010001');
    deepStrictEqual(decode(encode(wide)), wide);
  });

  test('keys that never repeat overflow every cache without harm', () => {
    for (const i of range(50_000)) {
      const value = { [`a${i}`]: { [`b${i}`]: i, same: 1 }, [`c${i}`]: 2, [`d${i}`]: 3 };
      if (JSON.stringify(decode(encode(value))) !== JSON.stringify(value))
        throw new Error(`record ${i}`);
    }
    expect(decode(encode({ same: 1 }))).toEqual({ same: 1 });
  });

  test.each(['a2 616101 616102', 'a2 0101 180102', 'a3 616101 616202 7f6161ff03'])(
    'strict refuses %s',
    (hex) => {
      for (let round = 0; round < 4; round++)
        expect(() => read(hex, { strict: true })).toThrow(coded('ERR_DUPLICATE_KEY'));
    },
  );

  test('keywords can be preserved, and are written back', () => {
    const hex = 'a1d827633a6964d827623a78';
    expect(read(hex, { keywords: 'preserve' }).get(new Keyword('id'))).toBe(new Keyword('x'));
    expect(written(read(hex, { keywords: 'preserve' }))).toBe(hex);
  });

  test('the same values come without code generation', () => {
    const { stdout } = runScript(
      `import { decode, encode } from 'cborseek';
       let value;
       for (let i = 0; i < 200; i++) value = decode(encode({ a: i, b: { c: 'd' } }));
       console.log(JSON.stringify(value));`,
      { flags: ['--disallow-code-generation-from-strings'] },
    );
    expect(stdout).toBe('{"a":199,"b":{"c":"d"}}\n');
  });
});

describe('profiles', () => {
  const map = new Map([
    ['aa', 1.5],
    [1000, 0],
    ['b', 0],
    [-1, 0],
  ]);
  test.each([
    ['default', 'a4 626161fb3ff8000000000000 1903e800 616200 2000'],
    ['archival', 'a4 1903e800 2000 616200 626161fb3ff8000000000000'],
    ['canonical', 'a4 1903e800 2000 616200 626161f93e00'],
    ['canonical-rfc7049', 'a4 2000 616200 1903e800 626161f93e00'],
  ])('%s', (profile, hex) => expect(written(map, { profile })).toBe(hex.replaceAll(' ', '')));

  test('every float16 is found', () => {
    for (const bits of range(0x7c00)) {
      const hex = `f9${bits.toString(16).padStart(4, '0')}`;
      const value = read(hex);
      if (!Number.isInteger(value) && written(value, { profile: 'canonical' }) !== hex)
        throw new Error(hex);
    }
    expect(written(1 + 2 ** -11, { profile: 'canonical' })).toBe('fa3f801000');
  });

  test('two keys with one encoding are refused', () => {
    expect(() =>
      encode(
        new Map([
          [1, 0],
          [1n, 0],
        ]),
        { profile: 'canonical' },
      ),
    ).toThrow(coded('ERR_DUPLICATE_KEY'));
  });

  test.each(['stringref', 'shapes', 'shapedMaps'])('a sorting profile rules out %s', (option) => {
    expect(() => encode(1, { profile: 'archival', [option]: true })).toThrow(
      coded('ERR_INVALID_ARGUMENT'),
    );
  });
});

describe('what has no encoding', () => {
  const cycle = { list: [1, { name: 'x' }] };
  cycle.list[1].back = cycle;

  test.each([
    ['$.a[1]["b c"]: a function', { a: [0, { 'b c': () => 1 }] }],
    ['$.k: a symbol', new Map([['k', Symbol()]])],
    ['$.later: an instance of Promise', { later: Promise.resolve() }],
    ['$[0]: it is an invalid Date', [new Date(NaN)]],
    ['$.t: tag 25', { t: new Tagged(25, 0) }],
    ['$.list[1].back: it contains itself', cycle],
    [
      '$[1].b: an instance of RegExp',
      [
        { a: 1, b: 2 },
        { a: 1, b: /x/ },
      ],
    ],
  ])('is named by its path: %s', (message, value) => {
    for (const options of [
      {},
      { profile: 'canonical' },
      { shapes: true, stringref: true, shapedMaps: true },
    ]) {
      expect(() => encode(value, options)).toThrow(`cannot encode ${message}`);
      expect(() => encode(value, options)).toThrow(CborseekError);
    }
    expect(written([1])).toBe('8101');
  });

  test('a value that is met twice is no cycle', () => {
    const twice = { n: 1 };
    expect(decode(encode([twice, [twice, { twice }]]))).toEqual([twice, [twice, { twice }]]);
  });
});

test('instances, and values from another realm', () => {
  class Point {
    x = 1;
  }
  expect(
    decode(encode([new Point(), new URL('https://example.com/'), Object.create(null)])),
  ).toEqual([{ x: 1 }, 'https://example.com/', {}]);
  const foreign = runInNewContext(
    '[{ a: new Date(0) }, new Map([[1, 2]]), new Set([3]), Int8Array.of(4), new ArrayBuffer(1)]',
  );
  expect(written(foreign)).toBe('85a16161c100a10102d901028103d84841044100');
  expect(written(Object.create({ inherited: 1 }))).toBe('a0');
});

test('decoded bytes are a copy', () => {
  for (const length of [3, 10_000]) {
    const bytes = encode(new Uint8Array(length));
    const value = decode(bytes);
    bytes.fill(9);
    deepStrictEqual(value, new Uint8Array(length));
  }
});

test('Fixed reserves its width', () => {
  const values = [
    new Fixed(1, 'uint32'),
    new Fixed(-1, 'int16'),
    new Fixed(2, 'float64'),
    new Fixed(0n, 'uint64'),
  ];
  expect(written(values)).toBe('841a00000001390000fb40000000000000001b0000000000000000');
  expect(() => new Fixed(256, 'uint8')).toThrow(coded('ERR_INVALID_ARGUMENT'));
  expect(() => new Fixed(0.1, 'float32')).toThrow(coded('ERR_INVALID_ARGUMENT'));
});

describe('Raw', () => {
  test('keeps its bytes, as a cursor does', () => {
    const cursor = openDocument(fromHex('81f94000')).root.get(0);
    expect(written({ a: new Raw(fromHex('1801')), b: cursor })).toBe('a2616118016162f94000');
  });

  test.each([
    ['0102', 'ERR_TRAILING_DATA'],
    ['8201', 'ERR_TRUNCATED'],
    ['', 'ERR_TRUNCATED'],
    ['d81900', 'ERR_BAD_STRINGREF'],
  ])('refuses %j', (hex, code) => expect(() => new Raw(fromHex(hex))).toThrow(coded(code)));

  test('counts its strings in an enclosing namespace', () => {
    const inner = ['first', 'first', Uint8Array.of(1, 2, 3)];
    const value = [
      new Raw(encode(inner, { stringref: true })),
      new Raw(fromHex('7f63616263ff')),
      'after',
      'after',
    ];
    deepStrictEqual(decode(encode(value, { stringref: true })), [inner, 'abc', 'after', 'after']);
  });
});

describe('tag handlers', () => {
  class Money {
    constructor(cents) {
      this.cents = cents;
    }
  }
  const tags = [
    {
      tag: 4000,
      type: Money,
      encode: (money) => encode({ n: money.cents }),
      decode: (bytes) => new Money(decode(bytes).n),
    },
  ];

  test('go both ways, and may themselves encode and decode', () => {
    const value = { before: 'text', price: new Money(5), after: ['more text', new Money(6), 1.5] };
    deepStrictEqual(decode(encode(value, { tags }), { tags }), value);
  });

  test('are not global', () =>
    expect(decode(encode(new Money(5), { tags }))).toBeInstanceOf(Tagged));

  test('cannot take an invisible tag', () => {
    expect(() => read('00', { tags: [{ tag: 256, decode: String }] })).toThrow(
      coded('ERR_INVALID_ARGUMENT'),
    );
  });
});

test.each([
  ['c074323032342d30322d33305430303a30303a30305a', 'ERR_BAD_TAG_CONTENT'],
  ['c26161', 'ERR_BAD_TAG_CONTENT'],
  ['d84e43000000', 'ERR_BAD_TAG_CONTENT'],
  ['d9010201', 'ERR_BAD_TAG_CONTENT'],
  ['0000', 'ERR_TRAILING_DATA'],
])('%s is %s, with its place', (hex, code) => {
  expect(() => read(hex)).toThrow(coded(code, { offset: expect.any(Number) }));
});

test('short text is right wherever its first character outside ASCII is', () => {
  for (const odd of ['\x7f', '\x80', '\u0100', '\u8000', '😀']) {
    for (const at of range(10)) {
      const text = 'abcdefghi'.slice(0, at) + odd + 'abcdefghi'.slice(at);
      expect(decode(encode(text))).toBe(text);
    }
  }
});
