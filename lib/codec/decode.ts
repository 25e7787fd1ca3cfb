import { bytesOf } from '../core/arguments';
import { checkOptionNames } from '../core/option-names';
import { core } from '../core/addon';
import { DECODE_OPTIONS, decodeSettings, type DecodeOptions } from './options';
import { loadSettings, readTape, type TapeContext } from './tape-reader';

/** @internal */
export const DEFAULT_CONTEXT: TapeContext = { settings: decodeSettings() };

/** @internal */
export function decodeWith(bytes: Uint8Array, context: TapeContext): unknown {
  loadSettings(context.settings);
  return readTape(core.decode(bytes), context);
}

/** @internal One or more of the first of some items that stand alone, each after `gap` other bytes. */
export function decodeRows(bytes: Uint8Array, gap: number, context: TapeContext): unknown[] {
  loadSettings(context.settings);
  return readTape(core.decodeRows(bytes, gap), context) as unknown[];
}

/** Decodes one CBOR item, which an index frame may follow. Linear in the bytes. */
export function decode<T = unknown>(bytes: Uint8Array, options?: DecodeOptions): T {
  checkOptionNames('decode', options, DECODE_OPTIONS);
  return decodeWith(
    bytesOf('bytes', bytes),
    options ? { settings: decodeSettings(options) } : DEFAULT_CONTEXT,
  ) as T;
}
