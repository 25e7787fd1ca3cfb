// XXH64, written apart from the core's, to check the bytes against docs/internals/stripes.md.
const P1 = 0x9e3779b185ebca87n;
const P2 = 0xc2b2ae3d27d4eb4fn;
const P3 = 0x165667b19e3779f9n;
const P4 = 0x85ebca77c2b2ae63n;
const P5 = 0x27d4eb2f165667c5n;

const wrap = (n) => BigInt.asUintN(64, n);
const rotate = (n, bits) => wrap((wrap(n) << bits) | (wrap(n) >> (64n - bits)));
const round = (sum, lane) => wrap(rotate(sum + lane * P2, 31n) * P1);

export function xxh64(input, seed = 0n) {
  const bytes = Buffer.from(input);
  let at = 0;
  const word = () => bytes.readBigUInt64LE((at += 8) - 8);

  let hash = seed + P5;
  if (bytes.length >= 32) {
    let sums = [seed + P1 + P2, seed + P2, seed, seed - P1];
    while (bytes.length - at >= 32) sums = sums.map((sum) => round(sum, word()));
    hash = [1n, 7n, 12n, 18n].reduce((total, bits, i) => total + rotate(sums[i], bits), 0n);
    for (const sum of sums) hash = (hash ^ round(0n, sum)) * P1 + P4;
  }
  hash += BigInt(bytes.length);
  while (bytes.length - at >= 8) hash = rotate(hash ^ round(0n, word()), 27n) * P1 + P4;
  if (bytes.length - at >= 4)
    hash = rotate(hash ^ (BigInt(bytes.readUInt32LE((at += 4) - 4)) * P1), 23n) * P2 + P3;
  for (const byte of bytes.subarray(at)) hash = rotate(hash ^ (BigInt(byte) * P5), 11n) * P1;

  const mix = (n, bits) => wrap(n) ^ (wrap(n) >> bits);
  return mix(mix(mix(hash, 33n) * P2, 29n) * P3, 32n);
}
