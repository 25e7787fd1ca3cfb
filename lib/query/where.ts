// Lowers MongoDB's filters to the few nodes that the core and the summaries know.
import { types } from 'node:util';
import { isPlainObject } from '../codec/shapes';
import { core } from '../core/addon';
import { integerIn, invalidArgument, refuse } from '../core/arguments';
import { CborseekError, typedIfOverflow } from '../core/errors';
import { settled, typeOfOperand, type OperandType } from './operands';
import { mayBePrinted, regexOf, soughtOf } from './pattern/search';
import { lowerPattern, type Edges, type LoweredPattern } from './pattern/translate';
import { LEVELS, roleOf, type Level, type ReadingOptions } from './rules';
import { suspicionsOf, type Suspicion } from './suspicions';
import { boundOf } from './text/bounds';
import type { TypeName } from './where-types';

/** native/query/filter.hpp describes them. */
type Operator =
  | ('and' | 'or' | 'not' | 'exists' | 'same' | 'type' | 'size' | 'elemMatch' | 'search')
  | ('in' | 'lt' | 'lte' | 'gt' | 'gte' | 'startsWith' | 'contains' | 'matches');

/** @internal A condition, which its children follow. */
export interface Condition {
  op: Operator;
  children?: number;
  path?: string;
  operands?: unknown[];
  pattern?: LoweredPattern;
  numericText?: boolean;
  printed?: boolean;
}

/** A condition and all below it, in prefix order. */
type Node = Condition[];

/** @internal What the conditions on one path compare it with. */
export interface Use {
  types: Set<OperandType>;
  operands: unknown[];
  /** The operands of `$lt`, `$lte`, `$gt` and `$gte`. */
  bounds: unknown[];
}

/** @internal */
export interface Filter {
  readonly nodes: readonly Condition[];
  readonly uses: ReadonlyMap<string, Use>;
  /** Whether it is true of any record, as `{}` and `{ n: { $nin: [] } }` are. */
  readonly matchesAll: boolean;
  /** Whether it looks for empty text, which all text holds. */
  readonly seeksEmptyText: boolean;
  readonly suspicions: readonly Suspicion[];
}

const EMPTY_SOURCE = new RegExp('').source;
const UUID = /^[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}$/i;

/** MongoDB's own limit. It also ends a filter that contains itself. */
const MAX_DEPTH = 100;

const FIELD_OPERATORS =
  '$eq $ne $gt $gte $lt $lte $in $nin $exists $startsWith $contains $regex $search $elemMatch $all $size $type $not';
const CONNECTIVES = ['$and', '$or', '$nor'];

/** Each type has MongoDB's name and number. */
const TYPES: [name: TypeName, number: number, bit: Native.TypeBit][] = [
  ['null', 10, Native.TypeBit.Null],
  ['int', 16, Native.TypeBit.Int],
  ['long', 18, Native.TypeBit.Long],
  ['double', 1, Native.TypeBit.Double],
  ['decimal', 19, Native.TypeBit.Decimal],
  ['string', 2, Native.TypeBit.Text],
  ['binData', 5, Native.TypeBit.Bytes],
  ['bool', 8, Native.TypeBit.Boolean],
  ['date', 9, Native.TypeBit.Date],
  ['object', 3, Native.TypeBit.Map],
  ['array', 4, Native.TypeBit.Array],
];
const NUMBER_TYPES =
  (1 << Native.TypeBit.Int) |
  (1 << Native.TypeBit.Long) |
  (1 << Native.TypeBit.Double) |
  (1 << Native.TypeBit.Decimal);

const ALWAYS: Node = [{ op: 'and' }];
const NEVER: Node = [{ op: 'or' }];

const above = (parent: Condition, children: Node[]): Node => [
  { ...parent, children: children.length },
  ...children.flat(),
];

/** Folds constants, so that a filter that cannot fail comes out as `ALWAYS`. */
function combine(children: Node[], neutral: Node, decisive: Node): Node {
  if (children.includes(decisive)) return decisive;
  const tests = children.filter((child) => child !== neutral);
  return tests.length > 1 ? above(neutral[0]!, tests) : (tests[0] ?? neutral);
}

const all = (children: Node[]): Node => combine(children, ALWAYS, NEVER);
const any = (children: Node[]): Node => combine(children, NEVER, ALWAYS);
const not = (child: Node): Node =>
  child === ALWAYS ? NEVER : child === NEVER ? ALWAYS : above({ op: 'not' }, [child]);

const test = (op: Operator, path: string, operands: unknown[]): Node => [{ op, path, operands }];

const matching = (path: string, pattern: RegExp, edges?: Edges): Node => [
  { op: 'matches', path, pattern: lowerPattern(pattern, edges) },
];

function typeBits(name: string, type: unknown): number {
  if (type === 'number') return NUMBER_TYPES;
  const [, , bit] = TYPES.find(([known, number]) => type === known || type === number) ?? [];
  if (bit !== undefined) return 1 << bit;
  throw invalidArgument(name, `one of number, ${TYPES.map(([known]) => known).join(', ')}`, type);
}

/** An `undefined` inside an operand is as surely a slip as one in its place, and would match nothing. */
function defined(name: string, value: unknown, depth = 0): unknown {
  if (value === undefined) refuse(`${name} holds undefined; use null`);
  if (Array.isArray(value) || isPlainObject(value))
    for (const member of Object.values(value)) defined(name, member, deeper(depth));
  return value;
}

class Lowering {
  readonly uses = new Map<string, Use>();
  seeksEmptyText = false;
  readonly suspicions: Suspicion[] = [];

  constructor(private readonly options: ReadingOptions) {}

  filter(name: string, where: unknown, depth: number): Node {
    if (!isPlainObject(where)) throw invalidArgument(name, 'an object of conditions', where);
    this.suspicions.push(...(suspicionsOf.get(where) ?? []));
    return all(Object.entries(where).map(([key, value]) => this.entry(key, value, deeper(depth))));
  }

  private entry(key: string, value: unknown, depth: number): Node {
    if (!isOperator(key)) {
      return isPlainObject(value)
        ? this.operators(key, value, depth)
        : this.among(key, `the condition on ${JSON.stringify(key)}`, [value]);
    }
    if (key === '$not') return not(this.filter(key, value, depth));
    if (key === '$search') return this.search('', key, value);
    if (!CONNECTIVES.includes(key)) {
      refuse(
        `${key} is not one of $and $or $nor $not $search $time $level $message; for a field of that name, write "/${key}" as its path`,
      );
    }
    if (!Array.isArray(value) || value.length === 0)
      throw invalidArgument(key, 'an array of one or more filters', value);
    const children = Array.from(value, (child) => this.filter(`each of ${key}`, child, depth));
    return key === '$and' ? all(children) : key === '$or' ? any(children) : not(any(children));
  }

  private operators(path: string, operators: unknown, depth: number): Node {
    if (!isPlainObject(operators) || Object.keys(operators).length === 0) {
      const name = `the condition on ${JSON.stringify(path)}`;
      throw invalidArgument(name, 'an object of operators, such as { $gt: 1 }', operators);
    }
    const { $options, ...rest } = operators;
    if ('$regex' in rest)
      rest.$regex = regexOf(`$regex of ${JSON.stringify(path)}`, rest.$regex, $options);
    else if ('$options' in operators) refuse('$options goes with $regex');
    const entries = Object.entries(rest);
    return all(entries.map(([operator, value]) => this.operator(path, operator, value, depth)));
  }

  private operator(path: string, operator: string, value: unknown, depth: number): Node {
    const name = `${operator} of ${JSON.stringify(path)}`;
    switch (operator) {
      case '$eq':
      case '$ne':
        if (types.isRegExp(value)) refuse(`${name} is a RegExp; use $regex, or $not`);
        return operator === '$eq'
          ? this.among(path, name, [value])
          : not(this.among(path, name, [value]));
      case '$regex':
        this.seeksEmptyText ||= (value as RegExp).source === EMPTY_SOURCE;
        return this.among(path, name, [value]);
      case '$search':
        this.use(path);
        return this.search(path, name, value);
      case '$elemMatch':
        return this.elementMatch(path, name, value, deeper(depth));
      case '$all': {
        if (!Array.isArray(value)) throw invalidArgument(name, 'an array', value);
        const each = (one: unknown): Node =>
          isPlainObject(one) && '$elemMatch' in one
            ? this.operators(path, one, deeper(depth))
            : this.among(path, `each of ${name}`, [one]);
        return value.length === 0 ? any([]) : all(Array.from(value, each));
      }
      case '$size':
        this.use(path);
        return test('size', path, [integerIn(name, value, 0)]);
      case '$type':
        this.use(path);
        return test('type', path, [
          [value].flat().reduce((bits: number, type) => bits | typeBits(name, type), 0),
        ]);
      case '$in':
      case '$nin': {
        if (!Array.isArray(value)) throw invalidArgument(name, 'an array', value);
        const among = this.among(path, `each of ${name}`, value);
        return operator === '$in' ? among : not(among);
      }
      case '$lt':
      case '$gt':
      case '$lte':
      case '$gte':
        if (value === null) return this.among(path, name, operator.endsWith('e') ? [null] : []);
        return this.ordering(path, name, operator, this.inRole(path, name, value));
      case '$exists': {
        if (typeof value !== 'boolean') throw invalidArgument(name, 'true or false', value);
        this.use(path);
        const exists = test('exists', path, []);
        return value ? exists : not(exists);
      }
      case '$startsWith':
      case '$contains':
        if (typeof value !== 'string') throw invalidArgument(name, 'a string', value);
        this.seeksEmptyText ||= value === '';
        return test(operator.slice(1) as Operator, path, [this.operand(path, name, value)]);
      case '$not':
        return not(
          types.isRegExp(value)
            ? this.among(path, name, [value])
            : this.operators(path, value, deeper(depth)),
        );
    }
    return refuse(
      operator.startsWith('$')
        ? `${operator} is not an operator; those for a field are ${FIELD_OPERATORS}`
        : `${JSON.stringify(operator)} is not an operator; to test a nested field, write its path: ` +
            JSON.stringify(path + (path.startsWith('/') ? '/' : '.') + operator),
    );
  }

  private ordering(path: string, name: string, operator: string, bound: unknown): Node {
    if (roleOf(path) === '$level') {
      const side = (level: Level): number => LEVELS.indexOf(level) - LEVELS.indexOf(bound as Level);
      const holds = (level: Level): boolean =>
        side(level) === 0 ? operator.endsWith('e') : side(level) > 0 === operator.startsWith('$g');
      return this.among(path, name, LEVELS.filter(holds));
    }
    this.use(path).bounds.push(bound);
    return this.comparison(operator.slice(1) as Operator, path, [this.operand(path, name, bound)]);
  }

  private comparison(op: Operator, path: string, operands: unknown[]): Node {
    // An id that is also given as text needs no other spelling, and so its filters still rule blocks out.
    const texts = new Set(this.options.numericText ? operands : []);
    const isId = (operand: unknown): boolean =>
      /^\d{10,}$/.test(String(operand)) && texts.has(String(operand));
    const isNumber = (operand: unknown): boolean =>
      operand !== null && typeOfOperand(path, operand) === 'number' && !isId(operand);
    return [
      { op, path, operands, numericText: this.options.numericText && operands.some(isNumber) },
    ];
  }

  /** The operand as `$time` or `$level` has its values. */
  private inRole(path: string, name: string, value: unknown): unknown {
    const role = value === null || types.isRegExp(value) ? undefined : roleOf(path);
    if (role === '$time') return boundOf(name, value, this.options);
    if (role !== '$level') return value;
    const level = typeof value === 'string' ? core.levelNamed(value) : undefined;
    if (level === undefined)
      throw invalidArgument(name, `the name of a level: ${LEVELS.join(', ')}`, value);
    return level;
  }

  private search(path: string, name: string, search: unknown): Node {
    const { plain, number, pattern, word, printed } = soughtOf(name, search);
    const edges = word ? (printed ? 'shown word' : 'word') : undefined;
    const [found] =
      plain === undefined ? matching('', pattern, edges) : test('contains', '', [plain]);
    const readsPrinted = printed && mayBePrinted(found!.pattern?.needles ?? [plain!]);
    const tests = [[found!]];
    if (number !== undefined && !readsPrinted) tests.push(test('in', '', [number]));
    this.seeksEmptyText ||= pattern.source === EMPTY_SOURCE;
    return above({ op: 'search', path, printed: readsPrinted }, tests);
  }

  /**
   * Lowers `$elemMatch`, which takes operators for the element itself or a filter on its fields.
   */
  private elementMatch(path: string, name: string, value: unknown, depth: number): Node {
    if (!isPlainObject(value)) throw invalidArgument(name, 'an object of conditions', value);
    const isOfElement = (key: string): boolean => isOperator(key) && !CONNECTIVES.includes(key);
    const ofFields = Object.keys(value).length === 0 || !Object.keys(value).every(isOfElement);
    const inner = new Lowering(this.options);
    const child = ofFields ? inner.filter(name, value, depth) : inner.operators('', value, depth);
    this.seeksEmptyText ||= inner.seeksEmptyText;
    this.use(path);
    return above({ op: 'elemMatch', path, operands: [ofFields] }, [child]);
  }

  private use(path: string): Use {
    if (!this.uses.has(path)) this.uses.set(path, { types: new Set(), operands: [], bounds: [] });
    return this.uses.get(path)!;
  }

  private operand(path: string, name: string, value: unknown): unknown {
    const { types, operands } = this.use(path);
    types.add(typeOfOperand(name, value));
    operands.push(value);
    return settled(value);
  }

  private among(path: string, name: string, values: readonly unknown[]): Node {
    const scalars: unknown[] = [];
    const containers: unknown[] = [];
    const tests: Node[] = [];
    for (const given of values) {
      const value = this.inRole(path, name, given);
      // The command's `null` is also that text, which says nothing of the field's type.
      if (value === null || (value === 'null' && values.includes(null))) scalars.push(value);
      else if (Array.isArray(value) || isPlainObject(value)) containers.push(defined(name, value));
      else if (types.isRegExp(value)) tests.push(matching(path, value));
      else scalars.push(this.operand(path, name, value));
      if (typeof value === 'string' && UUID.test(value))
        scalars.push(this.operand(path, name, Buffer.from(value.replaceAll('-', ''), 'hex')));
    }
    if (containers.length > 0) this.use(path).types.add('container');
    else this.use(path);
    if (tests.length > 0) this.use(path).types.add('text');
    if (scalars.length > 0) tests.push(this.comparison('in', path, scalars));
    if (containers.length > 0) tests.push(test('same', path, containers));
    if (scalars.includes(null)) tests.push(not(test('exists', path, [])));
    return any(tests);
  }
}

function isOperator(key: string): boolean {
  return key.startsWith('$') && !roleOf(key);
}

function deeper(depth: number): number {
  if (depth < MAX_DEPTH) return depth + 1;
  throw new CborseekError('ERR_LIMIT', `where is nested more than ${MAX_DEPTH} levels deep`);
}

/** @internal Linear in the filter. Throws for an unknown operator or a bad operand. */
export function lowerWhere(where: unknown, options: ReadingOptions = {}): Filter {
  try {
    const lowering = new Lowering(options);
    const nodes = lowering.filter('where', where === undefined ? {} : where, 0);
    const { uses, seeksEmptyText, suspicions } = lowering;
    return { nodes, uses, matchesAll: nodes === ALWAYS, seeksEmptyText, suspicions };
  } catch (error) {
    throw typedIfOverflow(error);
  }
}
