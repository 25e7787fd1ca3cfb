// The seekable format, written and read apart from the code under test.
import { execFileSync } from 'node:child_process';

/** Runs the `zstd` command on standard input. */
export const zstd = (input, ...args) =>
  execFileSync('zstd', ['-q', '-c', ...args], { input, maxBuffer: 2 ** 30 });

const words = (...values) => Buffer.from(Uint32Array.from(values).buffer);

export const skippable = (payload, magic = 0x184d2a50) =>
  Buffer.concat([words(magic, payload.length), payload]);

/** A table of `[stored size, content size]` entries. */
export function seekTable(entries) {
  const footer = [words(entries.length), Buffer.of(0), words(0x8f92eab1)];
  return skippable(Buffer.concat([words(...entries.flat()), ...footer]), 0x184d2a5e);
}

/** The frames that a file's table lists, and where the table starts. */
export function readSeekTable(file) {
  const count = file.readUInt32LE(file.length - 9);
  const width = file.at(-5) & 0x80 ? 12 : 8;
  const tableAt = file.length - 17 - count * width;
  const frames = [];
  for (let i = 0, at = 0, begin = 0; i < count; i++) {
    const entryAt = tableAt + 8 + i * width;
    const [stored, size] = [file.readUInt32LE(entryAt), file.readUInt32LE(entryAt + 4)];
    frames.push({ at, stored, begin, end: begin + size, entryAt });
    at += stored;
    begin += size;
  }
  return { frames, tableAt };
}

/** A seekable file whose frames hold `frameSize` bytes each, as raw blocks, wherever that cuts. */
export function inTinyFrames(content, frameSize) {
  const frames = [];
  for (let at = 0; at < content.length; at += frameSize) {
    const piece = content.subarray(at, at + frameSize);
    const blockHeader = words((piece.length << 3) | 1).subarray(0, 3);
    frames.push(Buffer.concat([words(0xfd2fb528), Buffer.of(0, 0x38), blockHeader, piece]));
  }
  return Buffer.concat([...frames, seekTable(frames.map(({ length }) => [length, length - 9]))]);
}

/** A copy with one byte changed. */
export function flipped(bytes, at) {
  const copy = Buffer.from(bytes);
  copy[at] ^= 0x55;
  return copy;
}
