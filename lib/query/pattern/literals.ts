// Finds the text that every match of a pattern contains, which lets the core skip bytes and blocks.
import { includes, type Ranges } from './characters';

/** Stands for anything. */
const GAP = '\uffff';
const MOST_WAYS = 8;
const LONGEST = 256;
const ASCII_WORD = /\w/;

/** One way to match: its exact characters, and its words with a space for whatever ends one. */
interface Way {
  readonly text: string;
  readonly words: string;
}

export type Literals = readonly Way[];

export const ANYTHING: Literals = [{ text: GAP, words: GAP }];
export const NOTHING: Literals = [{ text: '', words: '' }];
/** An assertion that no word goes across. */
export const WORD_EDGE: Literals = [{ text: '', words: ' ' }];

const WORD_CODES = Array.from({ length: 128 }, (_, code) => code).filter((code) =>
  ASCII_WORD.test(String.fromCharCode(code)),
);

/** An ASCII letter in both its cases counts as that letter, so needles must then fold case. */
export function literalsOf(ranges: Ranges): { literals: Literals; foldsCase: boolean } {
  const count = ranges.reduce((sum, [first, last]) => sum + last - first + 1, 0);
  const inWords = WORD_CODES.filter((code) => includes(ranges, code));
  const letters = new Set(inWords.map((code) => String.fromCharCode(code).toLowerCase()));
  // Blocks with U+017F or U+212A are never ruled out.
  const others =
    count - inWords.length - [0x17f, 0x212a].filter((code) => includes(ranges, code)).length;
  const letter = letters.size === 1 && others === 0 ? [...letters][0] : undefined;
  const foldsCase = count === 2 && inWords.length === 2 && letter !== undefined;
  const text = count === 1 ? String.fromCodePoint(ranges[0]![0]) : foldsCase ? letter : GAP;
  return { literals: [{ text, words: inWords.length === 0 ? ' ' : (letter ?? GAP) }], foldsCase };
}

export function inTurn(parts: readonly Literals[]): Literals {
  return parts.reduce((before, part) => {
    const next = before.length * part.length > MOST_WAYS ? ANYTHING : part;
    return before.flatMap((head) =>
      next.map((tail) => ({ text: head.text + tail.text, words: head.words + tail.words })),
    );
  }, NOTHING);
}

export function anyOf(alternatives: readonly Literals[]): Literals {
  const ways = alternatives.flat();
  return ways.length > MOST_WAYS ? ANYTHING : ways;
}

/** Returns the literals of a repeated part. Only the first and the last repetition are known. */
export function repeated(part: Literals, least: number, most: number): Literals {
  if (least === 0 || part.some(({ words }) => words.length > LONGEST)) return ANYTHING;
  return most === 1 ? part : inTurn([part, ANYTHING, part]);
}

/** The longest run of each way, or none if a way has none. */
export function needlesOf(literals: Literals): string[] {
  const longest = ({ text }: Way): string =>
    text.split(/[\uffff\p{Cs}]/u).reduce((best, run) => (run.length > best.length ? run : best));
  const needles = literals.map(longest);
  return needles.includes('') ? [] : [...new Set(needles)];
}

/** The whole words of each way. */
export function phrasesOf(literals: Literals): string[] {
  const isWhole = (word: string): boolean => !word.includes(GAP);
  return literals.map(({ words }) => `${GAP}${words}${GAP}`.split(' ').filter(isWhole).join(' '));
}
