import { encode } from '../../codec/encode';
import { nativeKind } from '../../codec/index-options';
import {
  decodeSettings,
  LIMIT_OPTIONS,
  type EncodeOptions,
  type Limits,
} from '../../codec/options';
import { loadSettings } from '../../codec/tape-reader';
import { integerIn, oneOf } from '../../core/arguments';
import type { FileKind } from '../../files/file-name';
import type { OptionNames } from '../../core/option-names';

/** Options for encoding new values. Values that are already stored keep their bytes. */
export type ValueOptions = Pick<EncodeOptions, 'profile' | 'dates' | 'tags'> & Limits;

/** What is being edited, and how new values are written. */
export interface EditOptions extends ValueOptions {
  /**
   * Whether the file is a log or a single document, which its bytes do not show. In a log, a path
   * starts with a record's position.
   */
  kind: FileKind;
  /**
   * The byte offset at which the CBOR starts, after a header of your own. The header is kept.
   *
   * @defaultValue 0
   */
  offset?: number | undefined;
}

/** @internal */
export const VALUE_OPTIONS: OptionNames<ValueOptions> = {
  profile: true,
  dates: true,
  tags: true,
  ...LIMIT_OPTIONS,
};

/** @internal */
export const EDIT_OPTIONS: OptionNames<EditOptions> = {
  kind: true,
  offset: true,
  ...VALUE_OPTIONS,
};

/** @internal Encodes a value so that it stands alone, whatever else the options hold. */
export function encodeValue(value: unknown, options: ValueOptions): Uint8Array {
  const { profile, dates, tags, maxDepth } = options;
  return encode(value, { profile, dates, tags, maxDepth });
}

/** @internal Checks the options, and returns what readies them for the very next call of the core. */
export function editRequest(options: EditOptions | undefined, name = ''): () => Native.EditRequest {
  const kind = nativeKind(oneOf('kind', options?.kind, ['sequence', 'document']));
  const offset = integerIn('offset', options?.offset ?? 0, 0);
  const request = {
    name,
    kind,
    offset,
    shorterKeysFirst: options?.profile === 'canonical-rfc7049',
  };
  const settings = decodeSettings(options);
  return () => {
    loadSettings(settings);
    return request;
  };
}
