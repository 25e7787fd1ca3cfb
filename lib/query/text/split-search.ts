import { invalidArgument } from '../../core/arguments';

/** The result of {@link splitSearch}. */
export interface SearchParts {
  /** The text to pass to `$search`, if there is any. */
  text?: string;
  /** The condition to pass to {@link parseWhere}, if there is one. */
  condition?: string;
}

const QUOTED = /^(?:"([^"]*)"|'([^']*)'|“([^”]*)”)(?=\s|$)/;
const PATH = String.raw`[\p{L}_$@/][^\s=<>!~^*?(),&|"']{0,1000}`;
const TEST = String.raw`\s{0,9}(?:!?[*^~]?=|[<>])|\?(?=\s*(?:$|\)|and\b|or\b|&&|\|\|))`;
const CONDITION = new RegExp(
  String.raw`(?<=^|\s)(?:(?:not\s|[(!]\s?){0,100}${PATH}(?:${TEST})|\{\s*")`,
  'iu',
);

/**
 * Splits the content of a search box, such as `timed out level>=warn`, into search text and a
 * condition. The words before the first condition are the text. To search for text that looks like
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
  return { ...(text && { text }), ...(condition && { condition }) };
}
