import { invalidArgument } from '../../core/arguments';

/** What {@link splitSearch} finds. */
export interface SearchParts {
  /** Text to look for, as with `$search`. */
  text?: string;
  /** A condition, as {@link parseWhere} takes it. */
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
 * Splits what a person types into one search box, such as `timed out level>=warn`. The words before the
 * first condition are text. Quotes at the start keep text that looks like a condition.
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
