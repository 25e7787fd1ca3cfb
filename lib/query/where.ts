// Lowers MongoDB's filters to the few nodes that the core and the summaries know.
import { types } from 'node:util';
import { isPlainObject } from '../codec/shapes';
import { invalidArgument } from '../core/arguments';
import { CborseekError, typedIfOverflow } from '../core/errors';
import { settled, typeOfOperand, type Comparable, type OperandType } from './operands';

/** What a field can equal. `null` also stands for a field that is absent. */
export type Operand = Comparable | null | readonly unknown[];

/** Conditions on one field, which must all hold. Each holds of an array if it does of an element. */
export interface Operators {
  $eq?: Operand | object;
  $ne?: Operand | object;
  $gt?: Comparable | null;
  $gte?: Comparable | null;
  $lt?: Comparable | null;
  $lte?: Comparable | null;
  $in?: readonly (Operand | object)[];
  $nin?: readonly (Operand | object)[];
  $exists?: boolean;
  $startsWith?: string;
  $contains?: string;
  $not?: Operators;
}

/** A filter as in MongoDB: paths with what their fields must be, which must all hold. */
export interface Where {
  $and?: readonly Where[];
  $or?: readonly Where[];
  $nor?: readonly Where[];
  $not?: Where;
  [path: string]: Operand | Operators | Where | undefined;
}

/** @internal A node of a filter and all below it, in prefix order. */
export type Node = unknown[];

/** @internal What the conditions on one path compare it with. */
export interface Use {
  types: Set<OperandType>;
  operands: unknown[];
}

/** @internal */
export interface Filter {
  readonly node: Node;
  readonly uses: ReadonlyMap<string, Use>;
}

const UUID = /^[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}$/i;

/** MongoDB's own limit. It also ends a filter that contains itself. */
const MAX_DEPTH = 100;

const FIELD_OPERATORS = '$eq $ne $gt $gte $lt $lte $in $nin $exists $startsWith $contains $not';

function combine(operator: Native.Operator, children: Node[]): Node {
  return children.length === 1 ? children[0]! : [operator, children.length, ...children.flat()];
}

const all = (children: Node[]): Node => combine(Native.Operator.And, children);
const any = (children: Node[]): Node => combine(Native.Operator.Or, children);
const not = (child: Node): Node => [Native.Operator.Not, 1, ...child];

function test(operator: Native.Operator, path: string, operands: unknown[]): Node {
  return [operator, path, operands.length, ...operands];
}

function refuse(reason: string): never {
  throw new CborseekError('ERR_INVALID_ARGUMENT', reason);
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

  filter(name: string, where: unknown, depth: number): Node {
    if (!isPlainObject(where)) throw invalidArgument(name, 'an object of conditions', where);
    return all(Object.entries(where).map(([key, value]) => this.entry(key, value, deeper(depth))));
  }

  private entry(key: string, value: unknown, depth: number): Node {
    if (!key.startsWith('$')) {
      return isPlainObject(value)
        ? this.operators(key, value, depth)
        : this.among(key, `the condition on ${JSON.stringify(key)}`, [value]);
    }
    if (key === '$not') return not(this.filter(key, value, depth));
    if (key !== '$and' && key !== '$or' && key !== '$nor') {
      refuse(
        `${key} is not one of $and $or $nor $not; for a field of that name, write "/${key}" as its path`,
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
    const entries = Object.entries(operators);
    return all(entries.map(([operator, value]) => this.operator(path, operator, value, depth)));
  }

  private operator(path: string, operator: string, value: unknown, depth: number): Node {
    const name = `${operator} of ${JSON.stringify(path)}`;
    switch (operator) {
      case '$eq':
        return this.among(path, name, [value]);
      case '$ne':
        return not(this.among(path, name, [value]));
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
        return test(ORDERS[operator], path, [this.operand(path, name, value)]);
      case '$exists': {
        if (typeof value !== 'boolean') throw invalidArgument(name, 'true or false', value);
        this.use(path);
        const exists = test(Native.Operator.Exists, path, []);
        return value ? exists : not(exists);
      }
      case '$startsWith':
      case '$contains':
        if (typeof value !== 'string') throw invalidArgument(name, 'a string', value);
        return test(TEXT_TESTS[operator], path, [this.operand(path, name, value)]);
      case '$not':
        return not(this.operators(path, value, deeper(depth)));
    }
    return refuse(
      operator.startsWith('$')
        ? `${operator} is not an operator; those for a field are ${FIELD_OPERATORS}`
        : `${JSON.stringify(operator)} is not an operator; to test a nested field, write its path: ` +
            JSON.stringify(path + (path.startsWith('/') ? '/' : '.') + operator),
    );
  }

  private use(path: string): Use {
    if (!this.uses.has(path)) this.uses.set(path, { types: new Set(), operands: [] });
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
    for (const value of values) {
      if (value === null) scalars.push(null);
      else if (Array.isArray(value) || isPlainObject(value)) containers.push(defined(name, value));
      else if (types.isRegExp(value)) refuse(`${name} is a RegExp; use $contains or $startsWith`);
      else scalars.push(this.operand(path, name, value));
      if (typeof value === 'string' && UUID.test(value))
        scalars.push(this.operand(path, name, Buffer.from(value.replaceAll('-', ''), 'hex')));
    }
    if (containers.length > 0) this.use(path).types.add('container');
    else this.use(path);
    const tests: Node[] = [];
    if (scalars.length > 0) tests.push(test(Native.Operator.In, path, scalars));
    if (containers.length > 0) tests.push(test(Native.Operator.Same, path, containers));
    if (scalars.includes(null)) tests.push(not(test(Native.Operator.Exists, path, [])));
    return any(tests);
  }
}

const ORDERS = {
  $lt: Native.Operator.Less,
  $lte: Native.Operator.LessOrEqual,
  $gt: Native.Operator.Greater,
  $gte: Native.Operator.GreaterOrEqual,
};

const TEXT_TESTS = { $startsWith: Native.Operator.StartsWith, $contains: Native.Operator.Contains };

function deeper(depth: number): number {
  if (depth < MAX_DEPTH) return depth + 1;
  throw new CborseekError('ERR_LIMIT', `where is nested more than ${MAX_DEPTH} levels deep`);
}

/** @internal Linear in the filter. Throws for an unknown operator or a bad operand. */
export function lowerWhere(where: unknown): Filter {
  try {
    const lowering = new Lowering();
    const node = lowering.filter('where', where === undefined ? {} : where, 0);
    return { node, uses: lowering.uses };
  } catch (error) {
    throw typedIfOverflow(error);
  }
}
