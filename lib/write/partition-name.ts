import { encode } from '../codec/encode';
import { resemblesSegment } from '../logs/names';

/** Lower case alone, since a file system may ignore case. */
const PLAIN = /^[a-z0-9](?:[a-z0-9._-]{0,78}[a-z0-9])?$/;
/** The names that other values have, and Windows' devices. */
const TAKEN = /^(?:\d+|true|false|null)$|^(?:con|prn|aux|nul|com\d|lpt\d)(?:\.|$)/;
const [MOST_SHOWN, HASH_DIGITS] = [48, 20];

/**
 * Returns a file name for a value, without an extension. The name is safe on every file system, and
 * different values get different names. Plain lower-case text and non-negative integers are used
 * unchanged. Most other values get a readable prefix and a hash.
 */
export function partitionName(value: unknown): string {
  if (value === undefined) return '_missing';
  if (value === null || typeof value === 'boolean') return String(value);
  if (
    typeof value === 'string' &&
    PLAIN.test(value) &&
    !TAKEN.test(value) &&
    !resemblesSegment(value)
  )
    return value;
  if (typeof value === 'bigint' && Number.isSafeInteger(Number(value))) value = Number(value);
  if (Number.isSafeInteger(value) && (value as number) >= 0) return String(value);

  const { createHash } = process.getBuiltinModule('node:crypto');
  // UTF-8 would make all lone surrogates one.
  const identity =
    typeof value === 'string' ? Buffer.from(`\uffff${value}`, 'utf16le') : encode(value);
  const hash = createHash('sha256').update(identity).digest('hex').slice(0, HASH_DIGITS);
  return `${shown(value)
    .slice(0, MOST_SHOWN)
    .replace(/^-|[^\w-]/g, '_')}+${hash}`;
}

function shown(value: unknown): string {
  if (value instanceof Date) return value.toISOString();
  return ['string', 'number', 'bigint'].includes(typeof value) ? (value as string).toString() : '';
}
