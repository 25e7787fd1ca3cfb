// The core converts a value to CBOR and puts that on the tape, so objects are built as `decode` of
// the main entry point builds them.
import {
  decodeSettings,
  LIMIT_OPTIONS,
  type DecodeOptions,
  type Limits,
  type TagHandler,
} from '../../codec/options';
import { loadSettings, readTape, type TapeContext } from '../../codec/tape-reader';
import { Fixed } from '../../codec/values';
import { bytesOf, oneOf } from '../../core/arguments';
import { checkOptionNames, type OptionNames } from '../../core/option-names';
import { core, register, registers } from '../../core/addon';
import { dictionaryOf, type FieldDictionary } from './dictionary';
import { Binary, Coordinates, Decimal, ObjectId } from './values';

/** Options and limits for decoding a C-BSON document. */
export interface DecodeDocumentOptions extends Limits, Pick<DecodeOptions, 'invalidUtf8'> {
  /**
   * With `'stored'`, an int64 decodes to a `bigint`, a double to a `Fixed` and a coordinate pair to
   * `Coordinates`, so that encoding them again keeps their types.
   *
   * @defaultValue `'plain'`
   */
  types?: 'plain' | 'stored' | undefined;
}

/** @internal */
export const DECODE_DOCUMENT_OPTIONS: OptionNames<DecodeDocumentOptions> = {
  types: true,
  invalidUtf8: true,
  ...LIMIT_OPTIONS,
};

/** What the core writes for the types that CBOR lacks. */
type NamedObject =
  | ['ObjectId', { hex: string }]
  | ['Binary', { subtype: number; bytes: Uint8Array }]
  | ['Decimal', coefficient: number | bigint, scale: number, negative: boolean]
  | ['Int64', number | bigint]
  | ['Double', number]
  | ['Coordinates', number, number];

const NAMED_OBJECTS: TagHandler = {
  tag: 27,
  decode(named: NamedObject): unknown {
    switch (named[0]) {
      case 'ObjectId':
        return new ObjectId(named[1].hex);
      case 'Binary':
        return new Binary(named[1].bytes, named[1].subtype);
      case 'Decimal':
        return new Decimal(BigInt(named[1]), named[2], named[3]);
      case 'Int64':
        return BigInt(named[1]);
      case 'Double':
        return new Fixed(named[1], 'float64');
      case 'Coordinates':
        return new Coordinates(named[1], named[2]);
    }
  },
};

/** @internal Checked options, and the two halves of a call into the core that decodes. */
export class Decoding {
  private readonly storedTypes: boolean;
  /** A tape is read faster where no handler may be called. */
  private readonly plain: TapeContext;
  private readonly named: TapeContext;

  constructor({ types = 'plain', ...options }: DecodeDocumentOptions = {}) {
    const settings = decodeSettings(options);
    this.storedTypes = oneOf('types', types, ['plain', 'stored']) === 'stored';
    this.plain = { settings };
    this.named = { settings: { ...settings, decoders: DECODERS } };
  }

  load(): void {
    loadSettings(this.plain.settings);
    registers[Native.Register.A] = this.storedTypes ? 1 : 0;
  }

  read(parts: Native.Parts): unknown {
    return readTape(parts, register(Native.Register.A) === 0 ? this.plain : this.named);
  }
}

const DECODERS = new Map([[NAMED_OBJECTS.tag, NAMED_OBJECTS]]);
const DEFAULTS = new Decoding();

/**
 * Checks and decodes exactly one C-BSON document, in linear time.
 *
 * @throws `ERR_UNKNOWN_NAME` if a field's id is not in the dictionary.
 */
export function decode<T = Record<string, unknown>>(
  bytes: Uint8Array,
  dictionary: FieldDictionary,
  options?: DecodeDocumentOptions,
): T {
  checkOptionNames('decode', options, DECODE_DOCUMENT_OPTIONS);
  const decoding = options ? new Decoding(options) : DEFAULTS;
  const names = dictionaryOf(dictionary).table.native;
  try {
    decoding.load();
    return decoding.read(core.decodeCbson(bytesOf('bytes', bytes), names)) as T;
  } catch (error) {
    if (dictionary.caughtUpAfter(error)) return decode(bytes, dictionary, options);
    throw error;
  }
}
