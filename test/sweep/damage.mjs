// What disks, crashes and other programs do to a file.
import fc from 'fast-check';

/** Heads that change how the bytes after them are read: long and open lengths, tags, a break. */
const HEADS = [0x1b, 0x1c, 0x5a, 0x5f, 0x7b, 0x7f, 0x9a, 0x9f, 0xbb, 0xbf, 0xc2, 0xd8, 0xd9, 0xff];
/** Frames and seek tables are at the end, and are a small part of a file. */
const TAIL_BYTES = 200;

const splice = (bytes, at, removed, added) =>
  Buffer.concat([bytes.subarray(0, at), Buffer.from(added), bytes.subarray(at + removed)]);

const HARMS = [
  (bytes, at, n) => splice(bytes, at, 1, [bytes[at] ^ (1 << (n % 8))]),
  (bytes, at, n) => splice(bytes, at, 1, [HEADS[n % HEADS.length]]),
  (bytes, at, n) => splice(bytes, at, n, Buffer.alloc(n, 0xff)),
  (bytes, at, n) => splice(bytes, at, n, Buffer.alloc(n)),
  (bytes, at, n) => splice(bytes, at, n, bytes.subarray(at >> 1, (at >> 1) + n)),
  (bytes, at, n) => splice(bytes, at, n, []),
  (bytes, at, n) => splice(bytes, at, 0, bytes.subarray(0, n)),
  (bytes, at) => bytes.subarray(0, at),
];

/** Copies of `sound` with one or two harms each, none of them before `first`. */
export function damageTo(sound, first = 0) {
  const from = (min) => fc.integer({ min: Math.max(min, first), max: sound.length - 1 });
  const harm = fc.tuple(
    fc.constantFrom(...HARMS),
    fc.oneof(from(0), from(0), from(sound.length - TAIL_BYTES)),
    fc.integer({ min: 1, max: 112 }),
  );
  return fc
    .noBias(fc.array(harm, { minLength: 1, maxLength: 2 }))
    .map((harms) => harms.reduce((bytes, [apply, at, n]) => apply(bytes, at, n), sound));
}
