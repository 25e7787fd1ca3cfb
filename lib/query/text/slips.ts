// Values that look like syntax, and are taken as text.
import type { Suspicion } from '../suspicions';
import { parseTime } from '../times';
import type { AnyWhere } from '../where-types';
import type { Comparison, Syntax } from './syntax';

const WORD = /^[\p{L}\p{N}_./:@+-]+$/u;
const SECOND_CONDITION = /[,\s;&|][\w.@/$-]{1,100}\s?[!<>^*~]?[=<>]/;
const JOIN = 'join conditions with `and` or `or`, or give each its own `where`';

function remedyFor({ path, comparator, source }: Comparison): string | undefined {
  if (SECOND_CONDITION.test(source)) return JOIN;
  if (comparator === '*=' || comparator === '^=') return undefined;
  const [, pattern] = /^\/([^/]+)\/[a-z]{0,3}$/.exec(source) ?? [];
  if (pattern !== undefined)
    return `'${path}*=${pattern}' finds text within the field, and '${path}~=${source}' a pattern`;
  if (/^[*%]|[*%]$|\*/.test(source) && !/^[\d.]+%$/.test(source)) {
    const [, before, text] = /^([*%]?)([^*%]+)[*%]$/.exec(source) ?? [];
    return `there are no wildcards; ${text ? `write '${path}${before ? '*=' : '^='}${text}'` : `'${path}~=' takes a pattern`}`;
  }
  if (
    (/^[\d,]+$/.test(source) && source.includes(',') && comparator !== '=') ||
    /^\d[\d,]*,0\d\d$/.test(source)
  )
    return 'write a number without commas';
  if (
    /\||&&|\s(?:and|or)\s|^not\s|^[([{"'‘“]|,$/i.test(source) ||
    (source.endsWith(')') && !source.includes('('))
  )
    return `write a list as '${path}=a,b', or a whole condition on each side of \`and\` and \`or\``;
  return undefined;
}

/** @internal `positive` is the filter that the comparison gives, before any negation. */
export function suspicionsAbout(comparison: Comparison, positive: AnyWhere): Suspicion[] {
  const { path, comparator, isNegated, source, value, items } = comparison;
  if ((value.isQuoted && value.text !== '') || comparator === '~=' || parseTime(source)) return [];
  const suspicions: Suspicion[] = [];
  const add = (
    cause: string,
    remedy: string,
    rest: Pick<Suspicion, 'evidence' | 'holdsIf' | 'isForChanges'>,
  ): void =>
    void suspicions.push({
      path,
      message: `${cause}; ${remedy}`,
      remedy,
      option: remedy === JOIN ? 'where' : undefined,
      ...rest,
    });
  const quoted = `quote the text, as in '${path}${isNegated ? '!' : ''}${comparator}"${source}"'`;

  const remedy = value.isQuoted ? undefined : remedyFor(comparison);
  const literal = comparator === '*=' || comparator === '^=' ? positive : { [path]: value.text };
  if (remedy !== undefined) {
    add(`${source} is taken as one value, which no record has in ${path}`, remedy, {
      evidence: literal,
      holdsIf: 'not found',
      isForChanges: false,
    });
  }
  if (items) {
    // The words of a name or a sentence follow a comma and a space.
    add(
      `${source} is taken as a list, and may be meant as one text`,
      `join the values with \`or\`, or ${quoted}`,
      {
        evidence: source.includes(', ') ? positive : literal,
        holdsIf: 'found',
        isForChanges: true,
      },
    );
  } else if (remedy === undefined && isNegated && comparator === '=' && !WORD.test(source)) {
    add(
      `no record has ${path}=${source}, which is taken as one value, so the condition leaves out nothing`,
      JOIN,
      { evidence: literal, holdsIf: 'not found', isForChanges: true },
    );
  }
  if (comparator === '=') {
    const texts = (items ?? [value])
      .map(({ text }) => text)
      .filter((text) => /^-?\d+(\.\d+)?$/.test(text));
    if (texts.length > 0)
      add(
        `${path} holds text that spells the number ${texts.join(' or ')} with other digits, as a version may`,
        quoted,
        {
          evidence: {
            $and: [
              { [path]: { $in: texts.map(Number) } },
              { [path]: { $type: 'string', $nin: texts } },
            ],
          },
          holdsIf: 'found',
          isForChanges: true,
        },
      );
  }
  return suspicions;
}

/** @internal For a field of levels, whose rank the path `ranked` gives. */
export function suspicionsAboutLevel(
  { path, comparator, isNegated, source, value, items }: Comparison,
  positive: AnyWhere,
  ranked: string,
): Suspicion[] {
  const names = (items ?? [value]).map(({ text }) => text);
  if (value.isQuoted || !names.every((name) => /^[a-z]+$/i.test(name))) return [];
  const suspicion = (cause: string, remedy: string, evidence: AnyWhere): Suspicion => ({
    path,
    message: `${cause}; ${remedy}`,
    remedy,
    evidence,
    holdsIf: 'found',
    isForChanges: comparator === '=',
  });
  if (/^[<>]/.test(comparator) && path in positive) {
    const remedy = 'name one of trace, debug, info, warn, error and fatal, or quote the text';
    const cause = `${source} is no known level, so ${path} is compared with it as text`;
    return [suspicion(cause, remedy, { [ranked]: { $exists: true } })];
  }
  if (comparator !== '=' || isNegated) return [];
  const isOtherName = {
    $type: 'string',
    $not: new RegExp(`^(?:${names.join('|')})$`, 'i'),
  } as const;
  return [
    suspicion(
      `${path}=${source} also takes records whose level has another name and the same rank`,
      `write '${path}="${names[0]}"' for that name alone, or '${ranked}=${source}' for the rank`,
      { $and: [positive, { [path]: isOtherName }] },
    ),
  ];
}

/** @internal `a!=x or a!=y` is true of any record, where `and` was most likely meant. */
export function suspicionsAboutAny(parts: Syntax[], filter: AnyWhere): Suspicion[] {
  const paths = parts.flatMap((part) =>
    part.kind === 'comparison' && part.isNegated ? [part.path] : [],
  );
  const path = paths.sort().find((one, k) => one === paths[k + 1]);
  if (path === undefined) return [];
  const remedy = `to leave out several values, write '${path}!=a,b'`;
  const message = `each record differs from at least one of the values of ${path}, so the condition leaves out nothing; ${remedy}`;
  return [
    {
      path,
      message,
      remedy,
      evidence: { $not: { ...filter } },
      holdsIf: 'not found',
      isForChanges: false,
    },
  ];
}
