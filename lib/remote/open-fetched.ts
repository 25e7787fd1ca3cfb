import { decodeSettings } from '../codec/options';
import { loadSettings } from '../codec/tape-reader';
import { core } from '../core/addon';
import type { Lifetime } from '../core/lifetime';
import { sequenceOf } from '../read/cursor';
import type { Sequence } from '../read/sequence';
import { Handle, openRequest, type OpenOptions } from '../sources/handle';

/**
 * @internal Opens a remote file from its download's descriptor, or from its fetched ranges. Returns
 * `undefined` if the ranges are not enough.
 */
export function openFetched(
  source: number | Native.Ranges,
  name: string,
  options: OpenOptions = {},
  lifetime?: Lifetime,
): Sequence | undefined {
  const settings = decodeSettings(options);
  const request = openRequest(name, 'sequence', options, settings);
  loadSettings(settings);
  const native = core.open(source, request);
  return native && sequenceOf(new Handle(native, 'sequence', name, options, settings, lifetime));
}
