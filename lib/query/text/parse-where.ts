// Conditions as text become filters.
import { isPlainObject } from '../../codec/shapes';
import { core } from '../../core/addon';
import { invalidArgument } from '../../core/arguments';
import { typedIfOverflow } from '../../core/errors';
import { checkOptionNames } from '../../core/option-names';
import { pointerTo } from '../operands';
import { READING_OPTIONS, roleOf, type ReadingOptions } from '../rules';
import { suspicionsOf } from '../suspicions';
import { parseTime } from '../times';
import type { AnyWhere, Operand } from '../where-types';
import { typedTime } from './bounds';
import { suspicionsAbout, suspicionsAboutAny, suspicionsAboutLevel } from './slips';
import { syntaxOf, type Comparison, type Item, type Syntax } from './syntax';
import { fromJson, numberOf } from './values';

const ORDERINGS: Record<string, string> = { '>': '$gt', '>=': '$gte', '<': '$lt', '<=': '$lte' };
const LITERALS = new Map([
  ['true', true],
  ['false', false],
  ['null', null],
]);
const NEGATIONS: Record<string, string> = { $ne: '$eq', $nin: '$in' };

class Reading {
  /** `dayFields` hold days, which are in UTC whatever the zone. */
  constructor(
    private readonly options: ReadingOptions,
    private readonly dayFields: ReadonlySet<string>,
  ) {}

  filterOf(syntax: Syntax): AnyWhere {
    if (syntax.kind === '$not') return { $not: this.filterOf(syntax.part) };
    if (syntax.kind === 'presence') return { [keyOf(syntax.path)]: { $exists: true } };
    if (syntax.kind !== 'comparison') {
      const joined = { [syntax.kind]: syntax.parts.map((part) => this.filterOf(part)) };
      if (syntax.kind === '$or') suspicionsOf.set(joined, suspicionsAboutAny(syntax.parts, joined));
      return joined;
    }
    const comparison = { ...syntax, path: keyOf(syntax.path) };
    const positive = this.comparisonOf(comparison);
    const filter = syntax.isNegated ? { $not: positive } : { ...positive };
    if (roleOf(comparison.path)?.match(/time|level/)) return filter;
    const ranked = this.levelPathOf(comparison.path);
    suspicionsOf.set(filter, [
      ...suspicionsAbout(comparison, positive),
      ...(ranked ? suspicionsAboutLevel(comparison, positive, ranked) : []),
    ]);
    return filter;
  }

  /** The same filter, in which the names of levels compare by rank. */
  ranked(filter: unknown): unknown {
    if (Array.isArray(filter)) return filter.map((part) => this.ranked(part));
    if (!isPlainObject(filter)) return filter;
    const rest = { ...filter };
    const levels: unknown[] = [];
    for (const [key, condition] of Object.entries(filter)) {
      if (['$and', '$or', '$nor', '$not'].includes(key)) rest[key] = this.ranked(condition);
      const operators = isPlainObject(condition)
        ? Object.entries(condition)
        : [['$eq', condition] as const];
      if (!this.levelPathOf(key) || operators.length === 0) continue;
      delete rest[key];
      levels.push(
        ...operators.map(([operator, operand]) => this.onLevel(key, operator, operand, condition)),
      );
    }
    return levels.length === 0 ? rest : { $and: [rest, ...levels] };
  }

  private onLevel(path: string, operator: string, operand: unknown, all: unknown): unknown {
    if (operator in NEGATIONS)
      return { $not: this.onLevel(path, NEGATIONS[operator]!, operand, all) };
    if (
      operator === '$eq' ||
      (operator === '$in' && Array.isArray(operand) && operand.length > 0)
    ) {
      const values = operator === '$eq' ? [operand] : (operand as unknown[]);
      if (values.some(isLevelName))
        return this.among(
          path,
          values.filter(isLevelName),
          values.filter((one) => !isLevelName(one)),
        );
    }
    if (Object.values(ORDERINGS).includes(operator) && isLevelName(operand))
      return { [this.levelPathOf(path)!]: { [operator]: operand } };
    // `$regex` and `$options` go together.
    return {
      [path]: operator === '$options' || operator === '$regex' ? all : { [operator]: operand },
    };
  }

  private comparisonOf({ path, comparator, source, value, items }: Comparison): AnyWhere {
    if (comparator === '^=') return { [path]: { $startsWith: value.text } };
    if (comparator === '*=') return { [path]: { $contains: value.text } };
    if (comparator === '~=') {
      const [, pattern = value.text, flags = ''] = /^\/(.+)\/([imsu]*)$/s.exec(source) ?? [];
      return { [path]: { $regex: pattern, $options: flags } };
    }
    const role = roleOf(path);
    const isLevel = ({ text, isQuoted }: Item): boolean =>
      !isQuoted && this.levelPathOf(path) !== undefined && isLevelName(text);
    const ordering = ORDERINGS[comparator];
    const isCurled = value.isQuoted && !/^["']/.test(source);
    if (ordering && isLevel({ ...value, isQuoted: value.isQuoted && !isCurled }))
      return { [this.levelPathOf(path)!]: { [ordering]: value.text } };
    if (ordering)
      return { [path]: { [ordering]: (role ? undefined : this.typed(path, value)) ?? value.text } };
    if (role === '$time' || role === '$level') {
      const listed = role === '$time' && parseTime(value.text) ? [value] : (items ?? [value]);
      return { [path]: { $in: listed.map(({ text }) => (text === 'null' ? null : text)) } };
    }

    // In quotes a value is text alone. Bare, it is also what it reads as.
    const all = items && this.typed(path, value) === undefined ? [value, ...items] : [value];
    const others = all
      .filter((item) => !isLevel(item) && !(item === value && items?.every(isLevel)))
      .flatMap((item) => {
        const typed = this.typed(path, item);
        return typed === undefined ? [item.text] : [item.text, typed];
      });
    // An editor may have curled the quotes, or they may be part of the text.
    if (isCurled) others.push(source);
    return this.among(
      path,
      all.filter(isLevel).map(({ text }) => text),
      others,
    );
  }

  private among(path: string, levels: string[], others: unknown[]): AnyWhere {
    const named = levels.filter(isFinerLevel).map((name) => new RegExp(`^${name}$`, 'i'));
    const ranked = levels.filter((name) => !isFinerLevel(name));
    const plain = { [path]: { $in: [...others, ...named] as Operand[] } };
    if (ranked.length === 0) return plain;
    const byRank = { [this.levelPathOf(path)!]: { $in: ranked } };
    return others.length + named.length === 0 ? byRank : { $or: [byRank, plain] };
  }

  private typed(path: string, { text, isQuoted }: Item): unknown {
    if (isQuoted) return undefined;
    if (LITERALS.has(text)) return LITERALS.get(text);
    const timeZone = this.dayFields.has(path) ? undefined : this.options.timeZone;
    return numberOf(text) ?? (parseTime(text) && typedTime(text, { timeZone }));
  }

  /** `level` stands for a record's level under any name. */
  private levelPathOf(path: string): string | undefined {
    if (roleOf(path)) return undefined;
    if (path === 'level') return '$level';
    return path === this.options.levelField || core.roleOfName(path) === '$level'
      ? `$level:${path}`
      : undefined;
  }
}

function isLevelName(value: unknown): value is string {
  return (
    typeof value === 'string' && /^[a-z]+$/i.test(value) && core.levelNamed(value) !== undefined
  );
}

/** Whether a logger has this level beside the one whose rank it shares, as syslog has `notice` beside `info`. */
function isFinerLevel(name: string): boolean {
  return /^(?:notice|http|config|verbose|silly|fine|finer|finest)$/i.test(name);
}

/** A filter takes any other key that starts with `$` for an operator. */
function keyOf(path: string): string {
  return path.startsWith('$') && !roleOf(path) ? pointerTo(path.split('.')) : path;
}

/** @internal */
export function readWhere(
  text: string,
  options: ReadingOptions,
  dayFields = new Set<string>(),
): AnyWhere {
  if (typeof text !== 'string') throw invalidArgument('a condition', 'a string', text);
  const reading = new Reading(options, dayFields);
  const trimmed = text.trim();
  if (!trimmed.startsWith('{')) return reading.filterOf(syntaxOf(trimmed));
  try {
    return reading.ranked(fromJson(trimmed, options)) as AnyWhere;
  } catch (error) {
    throw typedIfOverflow(error);
  }
}

/**
 * Parses a condition such as `level>=warn and not (path^=/health or user?)`, or JSON in MongoDB's
 * style, and returns a filter for `where`. docs/reference/conditions.md describes the syntax.
 *
 * Of the options, only `timeZone`, `timeUnit` and `levelField` are used.
 *
 * @throws `ERR_INVALID_ARGUMENT` if the text is not a condition.
 * @example
 * ```js
 * import { openSequence, parseWhere } from 'cborseek';
 *
 * const log = openSequence('events.cbor');
 * const where = parseWhere('level>=warn and service=api');
 * console.log(await log.query({ where }).count()); // 15
 * log.close();
 * ```
 */
export function parseWhere(text: string, options: ReadingOptions = {}): AnyWhere {
  checkOptionNames('parseWhere', options, READING_OPTIONS);
  return readWhere(text, options);
}
