import { bytesOf, integerIn } from '../core/arguments';
import { unpooled } from '../core/bytes';
import type { FileKind } from '../files/file-name';
import { checkOptionNames } from '../core/option-names';
import { core } from '../core/addon';
import { Encoder } from './encoder';
import { INDEX_OPTIONS, indexRequest, type IndexOptions } from './index-options';
import { ENCODE_OPTIONS, encodeSettings, type EncodeOptions, type EncodeSettings } from './options';

const DEFAULTS = encodeSettings();
const KEPT_BUFFER_BYTES = 8 * 2 ** 20;
/** Up to this size boring tries a document without string references too. */
const SMALL_DOCUMENT = 4096;

/** Taken while in use, since a getter or a tag handler may encode too. */
let spare: Encoder | undefined;

function encodeWith(value: unknown, settings: EncodeSettings): Buffer {
  const encoder = spare ?? new Encoder(settings, 16 * 1024);
  spare = undefined;
  try {
    encoder.settings = settings;
    encoder.item(value);
    return unpooled(encoder.written());
  } finally {
    encoder.clear(KEPT_BUFFER_BYTES);
    spare = encoder;
  }
}

/**
 * Encodes a value as one CBOR item, with no index. The time taken is linear in the value's size.
 *
 * @throws `ERR_UNENCODABLE` if the value contains something that has no CBOR form, such as a
 * function.
 * @throws `ERR_LIMIT` if the value is nested more deeply than `maxDepth`.
 * @example
 * ```js
 * import { encode } from 'cborseek';
 *
 * console.log(Buffer.from(encode({ a: 1 })).toString('hex')); // a1616101
 * ```
 */
export function encode(value: unknown, options?: EncodeOptions): Uint8Array {
  checkOptionNames('encode', options, ENCODE_OPTIONS);
  return encodeWith(value, options ? encodeSettings(options) : DEFAULTS);
}

/**
 * Encodes a value as a document and appends an index frame, so that {@link openDocument} can seek
 * in it. The time taken is linear in the value's size.
 *
 * As in the Clojure library boring, a small value may get no frame, and is written without string
 * references if that makes it shorter.
 *
 * @throws `ERR_UNENCODABLE` if the value contains something that has no CBOR form.
 */
export function encodeIndexed(
  value: unknown,
  options: EncodeOptions & IndexOptions = {},
): Uint8Array {
  checkOptionNames('encodeIndexed', options, { ...ENCODE_OPTIONS, ...INDEX_OPTIONS });
  const settings = encodeSettings(options);
  const request = indexRequest('document', options);
  const data = encodeWith(value, settings);
  if (request.stride === 0) return data;

  const { frame, nodes } = core.indexBytes(data, request, 0);
  const sealed = unpooled(data, new Uint8Array(frame));
  if (!settings.stringref || data.length > SMALL_DOCUMENT) return sealed;

  const plain = encodeIndexed(value, { ...options, stringref: false });
  // Without a reference, the envelope's three bytes are the only difference.
  const envelopeIdle =
    nodes === 0 && Buffer.compare(data.subarray(3), plain.subarray(0, data.length - 3)) === 0;
  return envelopeIdle || (sealed.length < SMALL_DOCUMENT && plain.length < sealed.length)
    ? plain
    : sealed;
}

/** The options of {@link buildIndex}, which say what the bytes hold and how to index them. */
export interface BuildIndexOptions extends IndexOptions {
  /**
   * Whether the bytes are a log of records or a single value.
   *
   * @defaultValue `'sequence'`
   */
  kind?: FileKind | undefined;
  /**
   * The byte offset at which the CBOR starts, if a header of your own comes first.
   *
   * @defaultValue `0`
   */
  offset?: number | undefined;
}

/**
 * Returns a copy of encoded CBOR with a new index frame, which replaces any existing one. The time
 * taken is linear in the number of bytes. To index a file in place, use {@link seal}.
 */
export function buildIndex(bytes: Uint8Array, options: BuildIndexOptions = {}): Uint8Array {
  checkOptionNames('buildIndex', options, { kind: true, offset: true, ...INDEX_OPTIONS });
  const offset = integerIn('offset', options.offset ?? 0, 0);
  const { dataEnd, frame } = core.indexBytes(
    bytesOf('bytes', bytes),
    indexRequest(options.kind, options),
    offset,
  );
  return unpooled(bytes.subarray(0, dataEnd), new Uint8Array(frame));
}
