import { invalidArgument } from '../../core/arguments';

/** The result of {@link splitSearch}. */
export interface SearchParts {
  /** The text to pass to `$search`, if there is any. */
  text?: string;
  /** The condition to pass to {@link parseWhere}, if there is one. */
  condition?: string;
  /** The last value of the condition, if it has words that may have been meant as text. */
  doubtfulValue?: string;
}

const QUOTED = /^(?:"([^"]*)"|'([^']*)'|“([^”]*)”)(?=\s|$)/;
const PATH = String.raw`[\p{L}_$@/][^\s=<>!~^*?(),&|"']{0,1000}`;
const TEST = String.raw`\s{0,9}(?:!?[*^~]?=|[<>])|\?(?=\s*(?:$|\)|and\b|or\b|&&|\|\|))`;
const CONDITION = new RegExp(
  String.raw`(?<=^|\s)(?:(?:not\s|[(!]\s?){0,100}${PATH}(?:${TEST})|\{\s*")`,
  'iu',
);
/** A last comparison, and the plain words that follow its value. */
const WORDS_AFTER = new RegExp(
  String.raw`(?<=^|[\s(!])(${PATH})\s{0,9}(?:!=|==?|[<>]=?)\s{0,9}("[^"]{0,999}"|[^\s"]{1,999})\s{1,9}(?!(?:and|or)\s)(\p{L}[^=<>?()]{0,999})$`,
  'iu',
);

/** A value may have spaces, so words after it are text only if it is clearly complete without them. */
function withoutWordsAfter(condition: string): SearchParts {
  const [, path, value = '', words = ''] = WORDS_AFTER.exec(condition) ?? [];
  if (path === undefined || condition.startsWith('{')) return { condition };
  const isComplete = /^-?[\d.]+$|["')]$/.test(value) || /^\$?level$/.test(path);
  return isComplete && !value.endsWith(',')
    ? { condition: condition.slice(0, -words.length).trimEnd(), text: words }
    : { condition, doubtfulValue: `${value} ${words}` };
}

/**
 * Splits the content of a search box, such as `timed out level>=warn`, into search text and a
 * condition. The words before the first condition are the text, and so are words after a last
 * value that is a number, a level or quoted. To search for text that looks like
 * a condition, put it first and in quotes.
 */
export function splitSearch(typed: string): SearchParts {
  if (typeof typed !== 'string') throw invalidArgument('typed', 'a string', typed);
  const all = typed.trim();
  const [quotation = '', ...contents] = QUOTED.exec(all) ?? [];
  const rest = all.slice(quotation.length);
  const at = CONDITION.exec(rest)?.index ?? rest.length;
  const condition = rest.slice(at);
  const words = rest
    .slice(0, at)
    .replace(condition ? /\s(?:and|&&)\s+$/i : /$/, '')
    .trimEnd();
  const text = words === '' ? contents.join('') : quotation + words;
  if (text === '') return condition ? withoutWordsAfter(condition) : {};
  // There is only one text, so a second is left for the caller to point out.
  const { text: second, doubtfulValue = second } = withoutWordsAfter(condition);
  return { text, ...(condition && { condition }), ...(doubtfulValue && { doubtfulValue }) };
}
