import { buildIndex, encode, encodeIndexed } from 'cborseek';
import { fromHex, range } from '../support/index.mjs';
import { records, unsealed } from '../support/logs.mjs';
import { inTinyFrames } from '../support/zstd.mjs';

export default function seeds() {
  const plain = unsealed(records(0, 12));
  const log = buildIndex(plain, { stride: 3 });
  const dictionary = fromHex(`d9dfff 84 19e000 82 6161 6162 01 02 ${'d9e000 82 03 04'.repeat(9)}`);
  const rows = range(70, (n) => ({ name: 'same', when: new Date(n), cells: Int16Array.of(n) }));
  return [
    log,
    Buffer.concat([log, log]),
    Buffer.concat([plain, Buffer.alloc(40), plain]),
    buildIndex(plain, { stride: 4, summarize: ['n'] }),
    buildIndex(dictionary, { stride: 2 }),
    inTinyFrames(log, 100),
    encodeIndexed({ rows }, { stringref: true, shapedMaps: true }),
    encode({ rows: rows.slice(0, 3), set: new Set([2n ** 70n]) }, { shapes: true, dates: 'text' }),
  ];
}
