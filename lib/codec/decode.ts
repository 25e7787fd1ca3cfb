import { bytesOf } from '../core/arguments';
import { checkOptionNames } from '../core/option-names';
import { core } from '../core/addon';
import { DECODE_OPTIONS, decodeSettings, type DecodeOptions } from './options';
import { loadSettings, readTape, type TapeContext } from './tape-reader';

const DEFAULTS: TapeContext = { settings: decodeSettings() };

/** @internal */
export function decodeWith(bytes: Uint8Array, context: TapeContext): unknown {
  loadSettings(context.settings);
  return readTape(core.decode(bytes), context);
}

/** Decodes one CBOR item, which an index frame may follow. Linear in the bytes. */
export function decode<T = unknown>(bytes: Uint8Array, options?: DecodeOptions): T {
  checkOptionNames('decode', options, DECODE_OPTIONS);
  return decodeWith(
    bytesOf('bytes', bytes),
    options ? { settings: decodeSettings(options) } : DEFAULTS,
  ) as T;
}
