import { CborseekError, type ErrorCode } from './errors';
import { Heap } from './heap';
import { loadNative } from './load';

/** Room for the tape of any ordinary record. */
const TAPE_BYTES = 256 * 1024;

export const registers = new Float64Array(Native.Register.Count);
/** Lists the records of a batch. */
export const batchPositions = new Float64Array(256);
export const tapeBuffer = new ArrayBuffer(TAPE_BYTES);

function makeError(
  code: string,
  reason: string,
  file?: string,
  offset?: number,
  item?: number,
  option?: string,
  remedy?: string,
): Error {
  if (code.startsWith('ERR_'))
    return new CborseekError(code as ErrorCode, reason, { file, offset, item, option, remedy });
  code = systemCode(code);
  const message = `${code}: ${reason}` + (file === undefined ? '' : `, '${file}'`);
  return Object.assign(new Error(message), { code }, file === undefined ? {} : { path: file });
}

function systemCode(code: string): string {
  if (!/^\d+$/.test(code)) return code;
  const { errno } = process.getBuiltinModule('node:os').constants;
  return Object.entries(errno).find(([, value]) => value === Number(code))?.[0] ?? 'UNKNOWN';
}

export const heap: Heap = new Heap((bytes) => core.pressForCollection(bytes));

export const core = loadNative().connect({
  registers,
  words: new Uint8Array(tapeBuffer),
  positions: batchPositions,
  makeError,
  requireHeap: (bytes, what, remedy) => heap.require(bytes, what, remedy),
});

// Deno and Bun have no libuv, and end the process at a call of it.
if (!process.versions.deno && !process.versions.bun) core.holdBusWatch?.();

export function register(name: Native.Register): number {
  return registers[name]!;
}
