// Writes a JavaScript pattern in RE2's syntax. No part of its source is passed through, since the two
// silently differ on classes, line ends and case.
import type * as Regexpp from '@eslint-community/regexpp';
import { CborseekError } from '../../core/errors';
import { charactersOf, includes, without, type Ranges } from './characters';
import {
  ANYTHING,
  anyOf,
  inTurn,
  literalsOf,
  needlesOf,
  phrasesOf,
  repeated,
  WORD_EDGE,
  type Literals,
} from './literals';

type Alternatives = readonly Regexpp.AST.Alternative[];

interface Translated {
  source: string;
  literals: Literals;
}

const LONGEST_PATTERN = 10_000;
const LINE_ENDS = [0x0a, 0x0d, 0x2028, 0x2029];
const IN_WORD = String.raw`\pL\pM\pN_`;

const hex = (code: number): string => `\\x{${code.toString(16)}}`;
/** A line terminator, as `Native.Spelling.LineEnds` has it. */
const fenced = (code: number): string => `\\n${hex(code)}\\n`;

class Translator {
  foldsCase = false;
  spellings = 0;
  /** Whether it has an assertion that could hold within a character. */
  asserts = false;
  private readonly atomFlags: string;

  /**
   * Unless `exact` is set, the translation is for text as it is stored, and may occasionally match
   * differently.
   */
  constructor(
    private readonly pattern: RegExp,
    exact: boolean,
  ) {
    this.atomFlags = pattern.flags.replace(/[^isuv]/g, '');
    if (!exact) return;
    const isUnicode = /[uv]/.test(pattern.flags);
    if (!isUnicode) this.spellings |= Native.Spelling.CodeUnits;
    if (pattern.multiline) this.spellings |= Native.Spelling.LineEnds;
    if (isUnicode && pattern.ignoreCase) this.spellings |= Native.Spelling.AsciiFolds;
  }

  get fencesLines(): boolean {
    return (this.spellings & Native.Spelling.LineEnds) !== 0;
  }

  whole(): Translated {
    const { source, flags } = this.pattern;
    if (source.length > LONGEST_PATTERN)
      throw new CborseekError('ERR_LIMIT', 'a pattern may have at most 10,000 characters');
    const { parseRegExpLiteral, visitRegExpAST } =
      require('@eslint-community/regexpp') as typeof Regexpp;
    const { pattern } = parseRegExpLiteral(`/${source}/${flags}`);
    const refuseStrings = (): never => this.refuse('a class of strings');
    visitRegExpAST(pattern, {
      onClassStringDisjunctionEnter: refuseStrings,
      onCharacterSetEnter: (set) => set.kind === 'property' && set.strings && refuseStrings(),
    });
    return this.alternatives(pattern.alternatives);
  }

  /** One character but those of a class, which is given in RE2's syntax. */
  anyBut(members: string): string {
    if (!this.fencesLines) return members === '' ? '(?s:.)' : `[^${members}]`;
    return `(?:[^${members}\\n]|${LINE_ENDS.map(fenced).join('|')})`;
  }

  private alternatives(alternatives: Alternatives): Translated {
    const translated = alternatives.map(({ elements }) => elements.map((one) => this.element(one)));
    return {
      source: translated.map((parts) => parts.map(({ source }) => source).join('')).join('|'),
      literals: anyOf(translated.map((parts) => inTurn(parts.map(({ literals }) => literals)))),
    };
  }

  private element(node: Regexpp.AST.Element): Translated {
    switch (node.type) {
      case 'Character':
        return this.atom(this.casesOf(node.value));
      case 'CharacterClass':
      case 'CharacterSet':
      case 'ExpressionCharacterClass':
        return this.atom(charactersOf(node.raw, this.atomFlags));
      case 'Group':
      case 'CapturingGroup': {
        if (node.type === 'Group' && node.modifiers) this.refuse('a group with its own flags');
        const { source, literals } = this.alternatives(node.alternatives);
        return { source: `(?:${source})`, literals };
      }
      case 'Quantifier': {
        const { min, max, greedy } = node;
        if (Math.max(min, max === Infinity ? 0 : max) > 1000)
          throw new CborseekError('ERR_LIMIT', 'a pattern may repeat a part at most 1,000 times');
        const { source, literals } = this.element(node.element);
        const count = `{${min},${max === Infinity ? '' : max}}${greedy ? '' : '?'}`;
        return { source: `(?:${source})${count}`, literals: repeated(literals, min, max) };
      }
      case 'Assertion':
        return this.assertion(node);
      case 'Backreference':
        return this.refuse('a back-reference');
    }
  }

  private assertion(node: Regexpp.AST.Assertion): Translated {
    const { multiline } = this.pattern;
    switch (node.kind) {
      case 'start':
      case 'end':
        return { source: `(?${multiline ? 'm' : ''}:${node.raw})`, literals: WORD_EDGE };
      case 'word':
        this.asserts ||= node.negate;
        return { source: node.raw, literals: node.negate ? ANYTHING : WORD_EDGE };
      default:
        return this.refuse(node.kind.replace('look', 'a look-'));
    }
  }

  private casesOf(code: number): Ranges {
    if (!this.pattern.ignoreCase) return [[code, code]];
    const digits = code.toString(16).padStart(4, '0');
    const atom = /[uv]/.test(this.atomFlags) ? `\\u{${digits}}` : `\\u${digits}`;
    return charactersOf(atom, this.atomFlags, Math.max(code, 0xffff));
  }

  private atom(ranges: Ranges): Translated {
    const { literals, foldsCase } = literalsOf(ranges);
    this.foldsCase ||= foldsCase;
    const ends = this.fencesLines ? LINE_ENDS.filter((code) => includes(ranges, code)) : [];
    const members = ends
      .reduce(without, ranges)
      .map(([first, last]) => `${hex(first)}-${hex(last)}`);
    // RE2 reads a class of one letter's two cases as that letter with Unicode's folding, and then
    // joins it wrongly with other alternatives (google/re2#467). It does not do so for two classes.
    const classes =
      members.length === 2 ? members : [members.join('') || `^${hex(0)}-${hex(0x10ffff)}`];
    const ways = [...classes.map((one) => `[${one}]`), ...ends.map(fenced)];
    return { source: `(?:${ways.join('|')})`, literals };
  }

  private refuse(what: string): never {
    const reason = `${String(this.pattern)} has ${what}, which cannot be matched in linear time`;
    throw new CborseekError('ERR_UNSUPPORTED', reason);
  }
}

/** @internal A `'shown word'` may also follow a code that sets one of a terminal's 16 colours, or a style. */
export type Edges = 'word' | 'shown word';

/** The endings of colour codes, before the final `m`. */
const COLOUR_CODES = [
  '',
  '0',
  '1',
  '2',
  '22',
  '39',
  ...[...'01234567'].flatMap((k) => [`3${k}`, `9${k}`]),
];

function asWord(translator: Translator, source: string, edges: Edges, inWord = IN_WORD): string {
  const edge = translator.anyBut(inWord);
  const colour =
    edges === 'word' ? '' : String.raw`|\x1b\[(?:[0-9]*;)*(?:${COLOUR_CODES.join('|')})m`;
  return `(?:\\A|${edge}${colour})${source}(?:${edge}|\\z)`;
}

/** @internal native/query/pattern.hpp describes it. */
export interface LoweredPattern {
  source: string;
  wideSource: string;
  spellings: number;
  foldsCase: boolean;
  needles: readonly string[];
  phrases: readonly string[];
}

/** @internal A pattern's part of a request. With `edges`, it matches only between characters that are in no word. */
export function lowerPattern(pattern: RegExp, edges?: Edges): LoweredPattern {
  const translator = new Translator(pattern, true);
  const whole = translator.whole();
  const literals = edges ? inTurn([WORD_EDGE, whole.literals, WORD_EDGE]) : whole.literals;
  // RE2 would also try it from the middle of a character, or of a fenced line end.
  const stepping =
    translator.asserts || translator.fencesLines ? `\\A${translator.anyBut('')}*?` : '';
  const start = pattern.sticky ? '\\A' : stepping;
  const body = `(?:${whole.source})`;
  const source = start + (edges ? asWord(translator, body, edges, '\\w') : body);
  const wideSource = edges ? start + asWord(translator, body, edges) : '';
  // To a filter of words, a colour code is part of the word after it.
  const prefixes = edges === 'shown word' ? ['', ...COLOUR_CODES.map((code) => `${code}m`)] : [''];
  const { spellings, foldsCase } = translator;
  return {
    source,
    wideSource,
    spellings,
    foldsCase,
    needles: needlesOf(literals),
    phrases: phrasesOf(literals).flatMap((phrase) => prefixes.map((prefix) => prefix + phrase)),
  };
}

/**
 * @internal Translates a pattern for a printer, which highlights what the single group captures.
 */
export function highlightOf(pattern: RegExp, word: boolean): string {
  const translator = new Translator(pattern, false);
  const source = `(${translator.whole().source})`;
  return word ? asWord(translator, source, 'shown word') : source;
}
