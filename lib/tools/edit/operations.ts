import { Raw } from '../../codec/values';
import { bytesOf } from '../../core/arguments';
import { JsonConverter } from '../../formats/import/converter';

/** An RFC 6902 operation. Its paths are JSON Pointers, and its value is any that `encode` takes. */
export type Operation =
  | { op: 'add' | 'replace' | 'test'; path: string; value: unknown }
  | { op: 'remove'; path: string }
  | { op: 'move' | 'copy'; from: string; path: string };

/**
 * A JSON Patch: an array of operations, or that array encoded as a `Raw`, as {@link parsePatch}
 * returns it.
 */
export type Patch = readonly Operation[] | Raw;

/**
 * Reads the JSON text of a patch. Unlike `JSON.parse` it keeps every digit of an integer, and takes
 * a byte order mark. Linear in the text.
 *
 * @param name What to call the text in an error.
 */
export function parsePatch(json: string | Uint8Array, name?: string): Raw {
  let encoded: Uint8Array = new Uint8Array();
  const converter = new JsonConverter({ document: true }, (item) => (encoded = item), name);
  converter.push(typeof json === 'string' ? Buffer.from(json) : bytesOf('json', json));
  converter.end();
  return new Raw(encoded);
}
