import { bytesOf } from '../common/arguments';
import { core } from '../native/core';
import { decodeSettings, type DecodeOptions } from './options';
import { loadSettings, readTape, type TapeContext } from './tape-reader';

const DEFAULTS: TapeContext = { settings: decodeSettings() };

/** @internal */
export function decodeWith(bytes: Uint8Array, context: TapeContext): unknown {
  loadSettings(context.settings);
  return readTape(core.decode(bytes), context);
}

/** Decodes one CBOR item, which an index frame may follow. Linear in the bytes. */
export function decode<T = unknown>(bytes: Uint8Array, options?: DecodeOptions): T {
  return decodeWith(
    bytesOf('bytes', bytes),
    options ? { settings: decodeSettings(options) } : DEFAULTS,
  ) as T;
}
