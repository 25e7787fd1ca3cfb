// The JavaScript values of the tags that need no handler.
import { CborseekError, type ErrorPlace } from '../core/errors';
import { dateFromSeconds, dateFromText } from './dates';
import { cellWidth, toTypedArray } from './typed-arrays';
import { Tagged } from './values';
import { Tag } from './wire';

/** The most that a `Set` and a `bigint` can hold. */
const MAX_SET_SIZE = 2 ** 24 - 1;
const MAX_BIGNUM_BYTES = 2 ** 27 - 1;

const CHECKED_TAGS: readonly unknown[] = [
  Tag.DateText,
  Tag.DateEpoch,
  Tag.Bignum,
  Tag.NegativeBignum,
  Tag.Set,
  Tag.Map,
];

/** Whether `decodeTag` refuses some content under this tag. */
export function isCheckedTag(tag: number | bigint): boolean {
  return CHECKED_TAGS.includes(tag) || (tag < 128 && cellWidth(Number(tag)) !== undefined);
}

export function decodeTag(tag: number | bigint, content: unknown, place: ErrorPlace): unknown {
  const refuse = (expected: string): never => {
    throw new CborseekError('ERR_BAD_TAG_CONTENT', `tag ${tag} must hold ${expected}`, place);
  };
  const within = (size: number, most: number): void => {
    if (size > most)
      throw new CborseekError('ERR_LIMIT', `tag ${tag} holds more than JavaScript can`, place);
  };

  switch (tag) {
    case Tag.DateText:
      return (
        (typeof content === 'string' && dateFromText(content)) ||
        refuse('an RFC 3339 date and time')
      );
    case Tag.DateEpoch:
      if (typeof content !== 'number' && typeof content !== 'bigint') return refuse('a number');
      return dateFromSeconds(Number(content)) ?? new Tagged(tag, content);
    case Tag.Bignum:
    case Tag.NegativeBignum:
      if (!(content instanceof Uint8Array)) return refuse('a byte string');
      within(content.length, MAX_BIGNUM_BYTES);
      return bignum(content, tag === Tag.NegativeBignum);
    case Tag.Set:
      if (!Array.isArray(content)) return refuse('an array');
      within(content.length, MAX_SET_SIZE);
      return new Set(content);
    case Tag.Map:
      return content instanceof Map ? content : refuse('a map');
  }

  const width = tag < 128 ? cellWidth(Number(tag)) : undefined;
  if (width === undefined) return new Tagged(tag, content);
  const whole = content instanceof Uint8Array && content.length % width === 0;
  return whole ? toTypedArray(Number(tag), content) : refuse('a byte string of whole elements');
}

function bignum(bytes: Uint8Array, negative: boolean): number | bigint {
  const magnitude = BigInt(`0x0${Buffer.from(bytes).toString('hex')}`);
  const value = negative ? -1n - magnitude : magnitude;
  return Number.isSafeInteger(Number(value)) ? Number(value) : value;
}
