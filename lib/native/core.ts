import { CborseekError, type ErrorCode } from '../errors';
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

function requireHeap(bytes: number): void {
  // Loaded only now, since few programs get here.
  const heap = process.getBuiltinModule('node:v8').getHeapStatistics();
  // Garbage counts as used, so a value that is small for the heap gets the benefit of the doubt.
  if (bytes <= Math.max(heap.total_available_size, heap.heap_size_limit / 2)) return;
  throw new CborseekError(
    'ERR_LIMIT',
    `the value needs about ${Math.ceil(bytes / 2 ** 20)} MiB, more than is left of the JavaScript heap; ` +
      'read it through a cursor, or raise --max-old-space-size',
  );
}

export const core = loadNative().connect({
  registers,
  words: new Uint8Array(tapeBuffer),
  makeError,
  requireHeap,
});

export function register(name: Native.Register): number {
  return registers[name]!;
}
