// Random values that survive encoding, and random options to write them with.
import fc from 'fast-check';
import { Simple, Tagged } from 'cborseek';

const word = fc.constantFrom(
  'id',
  'name',
  'level',
  'a.b',
  '',
  'größe',
  '__proto__',
  'constructor',
  '7',
  'a long key, past the short head',
);
const text = fc.oneof(word, fc.string({ unit: 'binary', maxLength: 30 }));

const scalar = fc.oneof(
  text,
  fc.integer({ min: -30, max: 300 }),
  fc.maxSafeInteger(),
  fc.double(),
  fc.bigInt({ min: 2n ** 53n, max: 2n ** 80n }),
  fc.constantFrom(null, undefined, true, false, new Simple(99)),
  fc.uint8Array({ maxLength: 8 }),
  fc.int16Array({ maxLength: 4 }),
  fc.date({ noInvalidDate: true }),
);

const objectOf = (keys, value, maxLength) =>
  fc.array(fc.tuple(keys, value), { maxLength, size: 'max' }).map(Object.fromEntries);

function valueOf(depth) {
  if (depth === 0) return scalar;
  const child = valueOf(depth - 1);
  const small = fc.oneof(word, fc.nat(), fc.tuple(word, fc.nat()));
  return fc.oneof(
    scalar,
    fc.array(child, { maxLength: 4 }),
    objectOf(text, child, 4),
    // Long enough to earn nodes, and alike enough to be shaped.
    fc.array(small, { maxLength: 200, size: 'max' }),
    fc.array(objectOf(word, small, 4), { maxLength: 50, size: 'max' }),
    objectOf(fc.string({ maxLength: 3 }), small, 120),
    fc
      .array(fc.tuple(fc.integer(), child), { minLength: 1, maxLength: 3 })
      .map((entries) => new Map(entries)),
    child.map((content) => new Tagged(4000, content)),
    objectOf(word, child, 3).map((fields) => new Tagged(27, ['my/Record', fields])),
  );
}

export const anyValue = valueOf(3);

const stride = fc.constantFrom(0, 1, 2, 3, 16, 64);
const indexMin = fc.constantFrom(0, 2, 4);

export const anyOptions = fc.oneof(
  {
    weight: 3,
    arbitrary: fc.record({
      stringref: fc.boolean(),
      shapes: fc.boolean(),
      shapedMaps: fc.boolean(),
      stride,
      indexMin,
    }),
  },
  fc.record({
    profile: fc.constantFrom('archival', 'canonical', 'canonical-rfc7049'),
    stride,
    indexMin,
  }),
);
