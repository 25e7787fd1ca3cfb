import { decode, encode, openDocument, openSequence } from 'cborseek';
import { coded, fromHex, range, runScript } from '../support/index.mjs';

const nested = (depth) => range(depth).reduce((inner) => [inner], 0);

test('depth is limited alike for writing and reading', () => {
  expect(() => encode(nested(1025))).toThrow(coded('ERR_LIMIT'));
  expect(decode(encode(nested(1024)))).toHaveLength(1);
  const deep = encode(nested(1500), { maxDepth: 2048 });
  expect(() => decode(deep)).toThrow(coded('ERR_LIMIT'));
  expect(decode(deep, { maxDepth: 2048 })).toHaveLength(1);
  const objects = range(1024).reduce((inner) => ({ inner }), 0);
  for (const profile of ['default', 'canonical'])
    expect(decode(encode(objects, { profile }))).toHaveProperty('inner');
});

test.each([
  ['maxElements', range(11), 10],
  ['maxElements', { a: 1, b: 2 }, 1],
  ['maxItemBytes', ['x'.repeat(100)], 100],
  ['maxItemBytes', 'x'.repeat(100), 100],
  ['maxItemBytes', new Uint8Array(5000), 5000],
  ['maxExpansion', ['abcdef', 'abcdef', 'abcdef'], 11],
])('%s is named when it is passed (%#)', (option, value, limit) => {
  const bytes = encode(value, { stringref: true });
  const error = coded('ERR_LIMIT', { message: expect.stringContaining(option) });
  expect(() => decode(bytes, { [option]: limit })).toThrow(error);
  expect(() => openDocument(bytes, { [option]: limit }).root.value()).toThrow(error);
  expect(decode(bytes, { [option]: 2 * limit })).toEqual(value);
});

test('a cursor has no need of the limit on elements', () => {
  expect(
    openSequence(encode(range(100)), { maxElements: 10 })
      .cursor(0)
      .get(-1)
      .value(),
  ).toBe(99);
});

test('a key set that refers to itself ends', () => {
  expect(() => decode(fromHex('d99ae282 81 d99ae2820001 01'))).toThrow(coded('ERR_LIMIT'));
});

test('hostile input gets a typed error or a scan, in a small heap', () => {
  const { stdout, stderr } = runScript(
    `import { buildIndex, decode, decodeSequence, openDocument, openSequence, Raw } from 'cborseek';
     const hex = (text) => Buffer.from(text, 'hex');
     const inputs = {
       arrays: hex('81'.repeat(1e6) + '00'),
       indefinite: hex('9f'.repeat(1e6)),
       keys: hex('a1'.repeat(1e6) + '00'.repeat(1e6 + 1)),
       tags: hex('c6'.repeat(1e6) + '00'),
       spaces: hex('d90100'.repeat(1e5) + 'd81900'),
       elements: hex('9b1000000000000000'),
       objects: Buffer.concat([hex('9a01000000'), Buffer.alloc(2 ** 24, 0xa0)]),
       references: Buffer.concat([hex('d901009a000f42417a00100000'), Buffer.alloc(2 ** 20, 97), hex('d81900'.repeat(1e6))]),
     };
     const outcome = (read) => { try { read(); return 'read'; } catch (error) { return error.code; } };
     const report = {};
     for (const [name, bytes] of Object.entries(inputs)) {
       report[name] = outcome(() => decode(bytes, { maxExpansion: 2 ** 26 }));
       if (bytes.length > 4e6) continue;
       for (const read of [() => [...decodeSequence(bytes)], () => new Raw(bytes), () => openSequence(bytes).at(0),
         () => buildIndex(bytes, { kind: 'document' }), () => openDocument(bytes).root.get(0, 0)]) {
         const result = outcome(read);
         if (!/^(read|ERR_(LIMIT|TRUNCATED|BAD_STRINGREF))$/.test(result)) report[name] = result;
       }
     }
     // The frame's table of containers claims 2^31 nodes.
     const sealed = buildIndex(hex('0102030405'));
     const at = sealed.indexOf(hex('d84e44'));
     report.nodes = [...openSequence(Buffer.concat([sealed.subarray(0, at), hex('d84e5b0000000200000000'), sealed.subarray(at + 3)]))];
     console.log(JSON.stringify(report));`,
    { flags: ['--max-old-space-size=512'] },
  );
  expect(stderr).toBe('');
  expect(JSON.parse(stdout)).toEqual({
    arrays: 'ERR_LIMIT',
    indefinite: 'ERR_LIMIT',
    keys: 'ERR_LIMIT',
    tags: 'ERR_LIMIT',
    spaces: 'ERR_LIMIT',
    elements: 'ERR_TRUNCATED',
    objects: 'ERR_LIMIT',
    references: 'ERR_LIMIT',
    nodes: [1, 2, 3, 4, 5],
  });
});
