import { readFileSync } from 'node:fs';
import { buildIndex, encode } from 'cborseek';
import { event } from '../../bench/events.mjs';
import { fixture, range } from '../support/index.mjs';
import { inTinyFrames, readSeekTable, seekTable, skippable, zstd } from '../support/zstd.mjs';

export default function seeds() {
  const log = buildIndex(Buffer.concat(range(20, (i) => encode(event(i)))), { stride: 4 });
  const tiny = inTinyFrames(log, 200);
  const long = encode('a'.repeat(5 << 20));
  const large = zstd(long);
  return [
    readFileSync(fixture('zstd-seekable', 'records-4k-checksums.cbor.zst')),
    tiny,
    tiny.subarray(0, readSeekTable(tiny).tableAt),
    Buffer.concat([skippable(Buffer.from('note')), zstd(log), zstd(log, '--no-check')]),
    zstd(log, `--stream-size=${log.length}`),
    large,
    large.subarray(0, -20),
    Buffer.concat([large, seekTable([[large.length, long.length]])]),
  ];
}
