import { maxDepthOf, type Limits } from '../../codec/options';
import { Refusal } from '../../codec/refusal';
import { bytesOf, flag, integerIn } from '../../core/arguments';
import { checkOptionNames, type OptionNames } from '../../core/option-names';
import { CborseekError, typedIfOverflow } from '../../core/errors';
import { dictionaryOf, type FieldDictionary } from './dictionary';
import { DocumentEncoder } from './encoder';

/** Options for encoding a C-BSON document. */
export interface EncodeDocumentOptions extends Pick<Limits, 'maxDepth'> {
  /**
   * Adds unknown names to the dictionary instead of throwing `ERR_UNKNOWN_NAME`.
   *
   * @defaultValue `false`
   */
  addNames?: boolean | undefined;
  /**
   * Starts the document with the table of field offsets that BLite's typed collections write.
   *
   * @defaultValue `false`
   */
  offsetTable?: boolean | undefined;
  /**
   * A buffer to write into. The result is then a view of it. A failure leaves the buffer unchanged.
   */
  into?: Uint8Array | undefined;
  /**
   * The offset in `into` at which the document starts.
   *
   * @defaultValue 0
   */
  offset?: number | undefined;
}

const OPTIONS: OptionNames<EncodeDocumentOptions> = {
  addNames: true,
  offsetTable: true,
  into: true,
  offset: true,
  maxDepth: true,
};

const KEPT_BUFFER_BYTES = 8 * 2 ** 20;

/** Taken while in use, since a getter or a `toJSON` may encode too. */
let spare: DocumentEncoder | undefined;

/**
 * Encodes an object, or a `Map` with string keys, as one C-BSON document, in linear time.
 *
 * @throws `ERR_UNKNOWN_NAME` if a name is not in the dictionary and `addNames` is not set.
 * @throws `ERR_UNENCODABLE` if a value has no C-BSON form.
 * @throws `ERR_LIMIT` if the document does not fit in `into`.
 */
export function encode(
  document: object,
  dictionary: FieldDictionary,
  options: EncodeDocumentOptions = {},
): Uint8Array {
  checkOptionNames('encode', options, OPTIONS);
  const settings = {
    dictionary: dictionaryOf(dictionary),
    addNames: flag('addNames', options.addNames),
    offsetTable: flag('offsetTable', options.offsetTable),
    maxDepth: maxDepthOf(options),
  };
  const encoder = spare ?? new DocumentEncoder(16 * 1024);
  spare = undefined;
  try {
    encoder.root(document, settings);
    const bytes = roomFor(encoder.at, options);
    encoder.buffer.copy(bytes, 0, 0, encoder.at);
    return bytes;
  } catch (error) {
    throw error instanceof Refusal ? error.toError() : typedIfOverflow(error);
  } finally {
    encoder.clear(KEPT_BUFFER_BYTES);
    spare = encoder;
  }
}

function roomFor(size: number, { into, offset }: EncodeDocumentOptions): Uint8Array {
  if (into === undefined && offset === undefined) return Buffer.allocUnsafeSlow(size);
  const buffer = bytesOf('into', into);
  const start = integerIn('offset', offset ?? 0, 0, buffer.length);
  const left = buffer.length - start;
  if (size <= left) return buffer.subarray(start, start + size);
  throw new CborseekError(
    'ERR_LIMIT',
    `the document needs ${size} bytes, and \`into\` has ${left}`,
  );
}
