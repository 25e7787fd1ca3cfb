import { CborseekError, type ErrorCode } from './errors';
import { Heap } from './heap';
import { loadNative } from './load';

/** Room for the tape of any ordinary record. */
const TAPE_BYTES = 256 * 1024;

export const registers = new Float64Array(Native.Register.Count);
export const tapeBuffer = new ArrayBuffer(TAPE_BYTES);

function makeError(
  code: string,
  reason: string,
  file?: string,
  offset?: number,
  item?: number,
): Error {
  if (code.startsWith('ERR_'))
    return new CborseekError(code as ErrorCode, reason, { file, offset, item });
  const message = `${code}: ${reason}` + (file === undefined ? '' : `, '${file}'`);
  return Object.assign(new Error(message), { code }, file === undefined ? {} : { path: file });
}

export const heap: Heap = new Heap((bytes) => core.pressForCollection(bytes));

export const core = loadNative().connect({
  registers,
  words: new Uint8Array(tapeBuffer),
  makeError,
  requireHeap: (bytes, what, remedy) => heap.require(bytes, what, remedy),
});

export function register(name: Native.Register): number {
  return registers[name]!;
}
