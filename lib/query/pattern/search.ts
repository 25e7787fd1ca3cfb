// What `$search` and `$regex` are given, as patterns.
import { types } from 'node:util';
import { isPlainObject } from '../../codec/shapes';
import { flag, invalidArgument } from '../../core/arguments';
import { CborseekError } from '../../core/errors';
import { withKeys } from '../operands';

/**
 * Text or a pattern for `$search` to find within values. Text that spells an integer also finds
 * that number.
 */
export type Search =
  | string
  | RegExp
  | {
      /** The text or the regular expression to find. */
      text: string | RegExp;
      /**
       * Ignores the difference between upper and lower case.
       *
       * @defaultValue `false`
       */
      ignoreCase?: boolean;
      /**
       * Matches only where no letter, digit or `_` is next to the match.
       *
       * @defaultValue `false`
       */
      word?: boolean;
      /**
       * Also searches numbers, times, booleans and `null` as they are printed, and lets a `word`
       * start after a colour code.
       *
       * @defaultValue `false`
       */
      printed?: boolean;
    };

/** @internal */
export interface Sought {
  /** Plain text, if nothing more than that is to be found. */
  plain: string | undefined;
  number: bigint | undefined;
  pattern: RegExp;
  word: boolean;
  printed: boolean;
}

/** @internal */
export function soughtOf(name: string, search: unknown): Sought {
  const given = isPlainObject(search)
    ? withKeys(name, search, ['text', 'ignoreCase', 'word', 'printed'])
    : { text: search };
  const { text } = given;
  const [ignoreCase, word] = [flag('ignoreCase', given.ignoreCase), flag('word', given.word)];
  const printed = flag('printed', given.printed);
  if (types.isRegExp(text)) {
    const pattern = ignoreCase && !text.ignoreCase ? new RegExp(text, `${text.flags}i`) : text;
    return { plain: undefined, number: undefined, pattern, word, printed };
  }
  if (typeof text !== 'string')
    throw invalidArgument(name, 'text, a RegExp or { text, ignoreCase, word }', search);
  return {
    plain: ignoreCase || word ? undefined : text,
    number: /^(0|-?[1-9]\d{0,39})$/.test(text) ? BigInt(text) : undefined,
    pattern: new RegExp(text.replace(/[\\^$.*+?()[\]{}|/]/g, '\\$&'), ignoreCase ? 'iu' : 'u'),
    word,
    printed,
  };
}

/** All that can stand in a printed number, and in a printed time. */
const PART_OF_NUMERAL = /^(?:-?\d*\.?\d*(?:e(?:[+-]\d*)?)?|[+-]\d*|[\d-]*t?[\d:]*\.?\d*z?)$/i;
const PRINTED_WORDS = ['true', 'false', 'null', 'nan', '-infinity'];

/** @internal Whether a match, which holds one of these needles, could lie in a value that is not text. */
export function mayBePrinted(needles: readonly string[]): boolean {
  const fits = (needle: string): boolean =>
    (needle.length > 40 ? /^-?\d+$/ : PART_OF_NUMERAL).test(needle) ||
    PRINTED_WORDS.some((word) => word.includes(needle.toLowerCase()));
  return needles.length === 0 || needles.some(fits);
}

/** @internal */
export function regexOf(name: string, source: unknown, options: unknown): RegExp {
  if (typeof source !== 'string' && !types.isRegExp(source))
    throw invalidArgument(name, 'a RegExp or its source', source);
  if (options !== undefined && (typeof options !== 'string' || /[^imsuv]/.test(options)))
    throw invalidArgument('$options', 'some of the flags i, m, s, u and v', options);
  try {
    const own = typeof source === 'string' ? '' : source.flags;
    return new RegExp(source, [...new Set(own + (options ?? ''))].join(''));
  } catch (cause) {
    throw new CborseekError(
      'ERR_INVALID_ARGUMENT',
      `${name}: ${(cause as Error).message}`,
      {},
      { cause },
    );
  }
}
