// The grammar of conditions as text. A value needs no quotes, even with spaces in it: a word such as
// `and` ends a value only where another condition follows.
import { refuse } from '../../core/arguments';
import { CborseekError } from '../../core/errors';

/** @internal */
export type Comparator = '=' | '<' | '<=' | '>' | '>=' | '^=' | '*=' | '~=';

/** @internal A value without its quotes. */
export interface Item {
  text: string;
  isQuoted: boolean;
}

/** @internal */
export interface Comparison {
  path: string;
  comparator: Comparator;
  isNegated: boolean;
  /** All that follows the comparator, as it was typed. */
  source: string;
  value: Item;
  /** The items, if the value could also be a list. */
  items?: Item[];
}

/** @internal */
export type Syntax =
  | { kind: '$and' | '$or'; parts: Syntax[] }
  | { kind: '$not'; part: Syntax }
  | { kind: 'presence'; path: string }
  | ({ kind: 'comparison' } & Comparison);

const LONGEST = 2 ** 20;
const DEEPEST = 50;

const COMPARATOR = /==|!=|>=|<=|!?[*^~]=|=|>|</g;
const NOTHING = /(?:)/y;
const NOT = /not(?=[\s(])|!(?![=*^~])/iy;
const AND = /and(?=[\s(])|&&/iy;
const OR = /or(?=[\s(])|\|\|/iy;
const JOINT = String.raw`(?:\s(?:and|or)(?=[\s(])|&&|\|\|)`;
/** After a joint, a path has no spaces. */
const PATH = String.raw`[^\s=<>!~^*?(),&|"']{1,1000}`;
const PRESENCE = new RegExp(String.raw`(${PATH})\?(?=\s*(?:$|\)|${JOINT}))`, 'iy');
const ANOTHER_CONDITION = new RegExp(
  String.raw`${JOINT}(?:[\s(!]|not(?=[\s(])){0,200}${PATH}(?:\s*(?:!?[*^~]?=|[<>])|\?\s*(?:$|\)|${JOINT}))`,
  'iy',
);
const DANGLING_JOINT = /\s(?:and|or|&&|\|\|)$/i;
const CLOSING_QUOTES: Record<string, string> = { '"': '"', "'": "'", '“': '”', '‘': '’' };

const OPERATORS =
  'the operators are = != < <= > >= ^= (starts with), *= (contains), ~= (matches a pattern) and ? (is present)';

class Parser {
  private at = 0;
  private brackets = 0;
  /** The quotes that nothing further on closes, which spares searching for each again. */
  private readonly unclosed = new Set<string>();

  constructor(private readonly text: string) {}

  whole(): Syntax {
    const syntax = this.any(0);
    if (this.at < this.text.length) this.fail('`and`, `or` or the end must follow a condition');
    return syntax;
  }

  private any(depth: number): Syntax {
    const parts = [this.all(depth)];
    while (this.take(OR)) parts.push(this.all(depth));
    return parts.length > 1 ? { kind: '$or', parts } : parts[0]!;
  }

  private all(depth: number): Syntax {
    const parts = [this.one(depth)];
    while (this.take(AND)) parts.push(this.one(depth));
    return parts.length > 1 ? { kind: '$and', parts } : parts[0]!;
  }

  private one(depth: number): Syntax {
    if (depth > DEEPEST)
      throw new CborseekError(
        'ERR_LIMIT',
        `a condition is nested more than ${DEEPEST} levels deep`,
      );
    if (!this.sees(/\s*not\s+(?:!?[*^~]?=|[<>])/iy) && this.take(NOT))
      return { kind: '$not', part: this.one(depth + 1) };
    if (this.take(/\(/y)) {
      this.brackets++;
      const inner = this.any(depth + 1);
      if (!this.take(/\)/y)) this.fail('a bracket is not closed');
      this.brackets--;
      return inner;
    }
    const [, path] = this.take(PRESENCE) ?? [];
    return path === undefined
      ? { kind: 'comparison', ...this.comparison() }
      : { kind: 'presence', path };
  }

  private comparison(): Comparison {
    const { text } = this;
    COMPARATOR.lastIndex = this.at;
    const found = COMPARATOR.exec(text);
    if (!found)
      this.fail(
        "a comparison such as level=error,warn is expected. A shell takes > and < for itself, so quote it, as in 'http.status>=500'",
      );
    const path = text.slice(this.at, found.index).trimEnd();
    if (path === '') this.fail('a field must come before the operator');
    const [operator] = found;
    this.at = found.index + operator.length;
    if (/[!~]$/.test(path) || this.sees(/\s*[<>=~]/y)) this.fail(OPERATORS);
    if (/\s(?:and|or)\s|&&|\|\|/i.test(path))
      this.fail(`${path} is no field; a condition must stand on each side of \`and\` and \`or\``);

    const isNegated = operator.startsWith('!');
    const comparator = (
      operator === '!=' || operator === '==' ? '=' : operator.slice(Number(isNegated))
    ) as Comparator;
    const start = this.at;
    const value = this.value(comparator);
    const source = text.slice(start, this.at).trim();
    const items = comparator === '=' ? itemsOf(source) : undefined;
    return { path, comparator, isNegated, source, value, items };
  }

  private value(comparator: Comparator): Item {
    const { text } = this;
    // Any space may belong to an `and` that follows an empty value.
    if (!this.endsValue(this.at)) this.take(NOTHING);
    const start = this.at;
    let [open, startsItem] = [0, true];
    while (this.at < text.length && !(open === 0 && this.endsValue(this.at, false))) {
      const character = text[this.at]!;
      const quoteEnd = startsItem ? this.endOfQuoted(comparator === '=') : undefined;
      startsItem = comparator === '=' && (character === ',' || (startsItem && character === ' '));
      if (character === '(') open++;
      else if (character === ')' && open > 0) open--;
      this.at = quoteEnd ?? this.at + (character === '\\' && comparator === '~=' ? 2 : 1);
    }
    this.at = Math.min(this.at, text.length);

    const value = text.slice(start, this.at).trimEnd();
    const closing = CLOSING_QUOTES[value[0] ?? ''];
    if (closing && value.length > 1 && value.endsWith(closing))
      return { text: value.slice(1, -1), isQuoted: true };
    // In a search for text, such marks are most likely part of that text.
    if (!['^=', '*=', '~='].includes(comparator)) {
      if (closing && !value.includes(closing, 1)) this.fail('a quote is not closed', start);
      if (DANGLING_JOINT.test(value))
        this.fail('a condition must follow `and` or `or`; for that text, quote the value');
    }
    return { text: value, isQuoted: false };
  }

  /** Quotes have no escapes. They close at the first mark that the end of the value, or of an item, follows. */
  private endOfQuoted(mayBeListed: boolean): number | undefined {
    const { text } = this;
    const closing = CLOSING_QUOTES[text[this.at]!];
    for (let mark = this.at; closing && !this.unclosed.has(closing);) {
      mark = text.indexOf(closing, mark + 1);
      if (mark < 0) this.unclosed.add(closing);
      else if ((mayBeListed && text[mark + 1] === ',') || this.endsValue(mark + 1)) return mark + 1;
    }
    return undefined;
  }

  private endsValue(at: number, skipsSpace = true): boolean {
    const { text } = this;
    while (skipsSpace && /^\s[\s)&|]/.test(text.slice(at, at + 2))) at++;
    ANOTHER_CONDITION.lastIndex = at;
    return (
      at >= text.length || (text[at] === ')' && this.brackets > 0) || ANOTHER_CONDITION.test(text)
    );
  }

  private sees(pattern: RegExp): boolean {
    pattern.lastIndex = this.at;
    return pattern.test(this.text);
  }

  /** Skips spaces, and then consumes the pattern if it comes next. */
  private take(pattern: RegExp): RegExpExecArray | null {
    while (/\s/.test(this.text[this.at] ?? '')) this.at++;
    pattern.lastIndex = this.at;
    const found = pattern.exec(this.text);
    this.at += found?.[0].length ?? 0;
    return found;
  }

  private fail(reason: string, at = this.at): never {
    const shown = this.text.length > 200 ? `${this.text.slice(0, 200)}…` : this.text;
    return refuse(`${reason} (character ${at + 1} of ${shown})`);
  }
}

const ITEM = /\s*(?:"([^"]*)"|'([^']*)'|“([^”]*)”|‘([^’]*)’|([^,"'“‘\s][^,]*))\s*(?:,(?!\s*$)|$)/gy;

function itemsOf(source: string): Item[] | undefined {
  // A number with grouped digits, such as 1,000, is not a list.
  if (!source.includes(',') || (/^[\d,]+$/.test(source) && /,0\d/.test(source))) return undefined;
  // Two conditions with a comma between them are not a list.
  if (/^[^"'].*,\s*[\w.@$-]{1,100}[!*^~]?[=<>]/s.test(source)) return undefined;
  const found = [...source.matchAll(ITEM)];
  if (found.length < 2 || found.map(([part]) => part).join('') !== source) return undefined;
  return found.map(([, ...forms]) => ({
    text: forms[4]?.trimEnd() ?? forms.find((form) => form !== undefined)!,
    isQuoted: forms[4] === undefined,
  }));
}

/** @internal Throws `ERR_INVALID_ARGUMENT`, with the place, for text that is no condition. */
export function syntaxOf(text: string): Syntax {
  if (text.length > LONGEST)
    throw new CborseekError(
      'ERR_LIMIT',
      'a condition as text may have at most 1,048,576 characters',
    );
  return new Parser(text).whole();
}
