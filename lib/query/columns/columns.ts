// A query's rows as batches of columns.
import { isDeepStrictEqual } from 'node:util';
import { invalidArgument } from '../../core/arguments';
import { CborseekError, settingOf } from '../../core/errors';
import { checkOptionNames } from '../../core/option-names';
import type { Bounds } from '../../sources/collection';
import type { Parts } from '../../sources/part';
import type { ProfileNode, ProfileScope } from '../profile';
import type { Report } from '../request';
import { iterate, iterateAsync, reportOn, type LoopOptions } from '../rounds';
import { bytesOfRows, type EncodedRows } from '../rows';
import { windowsOf } from '../sample';
import { NO_LIMIT, plainly, type Settings } from '../spec';
import { storedProfileOf } from '../stored-profile';
import { lowerWhere } from '../where';
import { readBatch, type ColumnBatch } from './batch';
import { lowerType, schemaFor, type Schema } from './types';

/** For the calls that give columns. */
export interface ColumnOptions {
  /** The types of some or all columns. Those of the others come from the log's stripes, or from a sample across the whole range. */
  schema?: Schema;
}

/** A sample with fewer matches than this goes on through the range, up to `MOST_SAMPLED`. */
const [LEAST_SAMPLED, MOST_SAMPLED] = [1000, 50_000];
/** A map with more keys than these has data for keys, and so does not make a struct. */
const SCOPE: ProfileScope = { columns: 2000, members: 200, depth: 12 };

/** @internal */
export function givenSchema(owner: string, options: ColumnOptions | undefined): Schema {
  checkOptionNames(owner, options, { schema: true });
  const { schema = {} } = options ?? {};
  if (lowerType(schema).kind !== 'struct')
    throw invalidArgument('schema', 'an object of names and types', schema);
  return schema;
}

async function observe(
  records: Parts,
  settings: Settings,
  stretchesOf: (whole: Bounds) => Bounds[],
  enough = NO_LIMIT,
): Promise<[rows: number, ProfileNode]> {
  const output = { name: 'profile', scope: SCOPE, enough } as const;
  // Only on one thread does it stop at the same record each time.
  const threads = enough === NO_LIMIT ? settings.threads : 1;
  const { rows, profile } = await reportOn(records, {
    ...plainly(settings),
    threads,
    output,
    stretchesOf,
  });
  return [rows!, profile!];
}

/** @internal The type of every column, in their order. */
export async function inferSchema(
  records: Parts,
  settings: Settings,
  given: Schema,
): Promise<Schema> {
  const names = settings.columns?.map(([name]) => name);
  const stray = names && Object.keys(given).find((name) => !names.includes(name));
  if (stray !== undefined)
    throw invalidArgument(
      'each name in schema',
      `one that is selected: ${names!.join(', ')}`,
      stray,
    );
  if (names?.length === 0) throw invalidArgument('select', 'at least one column', names);
  const inOrder = (schema: Schema): Schema =>
    names ? Object.fromEntries(names.map((name) => [name, schema[name] ?? 'json'])) : schema;
  if (
    names?.every((name) => Object.hasOwn(given, name) && !JSON.stringify(given[name]).includes('{'))
  )
    return inOrder(given);

  await records.ready({ signal: settings.signal });
  const isWhole = !names && !settings.after && isDeepStrictEqual(settings.filter, lowerWhere({}));
  const stored = isWhole && storedProfileOf(records, plainly(settings), SCOPE);
  const observed = stored
    ? (await reportOn(records, stored)).profile!
    : await sample(records, settings);
  const schema = inOrder(schemaFor(observed, given));
  return Object.keys(schema).length > 0 ? schema : { value: 'json' };
}

async function sample(records: Parts, settings: Settings): Promise<ProfileNode> {
  let windows: Bounds[] = [];
  const across = (whole: Bounds): Bounds[] => (windows = windowsOf(records, whole));
  let [count, observed] = await observe(records, settings, across);
  if (count < LEAST_SAMPLED && windows.length > 1) {
    const sampled = windows;
    [count, observed] = await observe(
      records,
      settings,
      (whole) => [...sampled, whole],
      MOST_SAMPLED,
    );
  }
  // With no match, the columns are still those of the log.
  if (count === 0)
    [, observed] = await observe(
      records,
      { ...settings, filter: lowerWhere({}), after: undefined },
      across,
    );
  return observed;
}

/** A value that does not fit, before the schema that would take it is known. */
class Misfit extends CborseekError {
  constructor(
    readonly path: string,
    readonly position: number,
    wider?: Schema,
  ) {
    const [what, advice] =
      path === ''
        ? ['is not a map with text for keys', { option: 'select', remedy: '`select` its columns' }]
        : [
            `has a field ${JSON.stringify(path)} that does not fit the columns' types`,
            wider === undefined
              ? {}
              : {
                  option: 'schema',
                  value: wider,
                  remedy: `${settingOf('schema', wider)} would take it`,
                },
          ];
    super('ERR_WRONG_TYPE', `the record at position ${position} ${what}`, advice);
  }
}

/** @internal The batches of one query, under a complete schema. */
export class Columns {
  private readonly columnar: Settings;

  constructor(
    private readonly records: Parts,
    private readonly settings: Settings,
    readonly schema: Schema,
  ) {
    // The core takes selected columns in the order of the schema's keys.
    const paths = settings.columns && new Map(settings.columns);
    const columns = paths && Object.keys(schema).map((name) => [name, paths.get(name)!] as const);
    this.columnar = { ...settings, columns, output: { name: 'columns', type: lowerType(schema) } };
  }

  *[Symbol.iterator](): Generator<ColumnBatch, void> {
    const [settings, requireFit] = this.start();
    yield* iterate(this.records, settings, this.batchesOf, { keepsBytes: true });
    requireFit();
  }

  [Symbol.asyncIterator](): AsyncGenerator<ColumnBatch, void> {
    return this.batches({ keepsBytes: true });
  }

  /** Unless it `keepsBytes`, a batch is valid only until the next is asked for. */
  async *batches(options: LoopOptions): AsyncGenerator<ColumnBatch, void> {
    const [settings, requireFit] = this.start();
    try {
      yield* iterateAsync(this.records, settings, this.batchesOf, options);
      requireFit();
    } catch (error) {
      throw await this.withAdvice(error);
    }
  }

  /** The settings of one run, and what throws afterwards if a misfit has ended it. */
  private start(): [Settings, () => void] {
    let misfit: Report['misfit'];
    const requireFit = (): void => {
      if (misfit) throw new Misfit(Buffer.from(misfit.path).toString(), misfit.position);
    };
    const onReport = (report: Report): void => {
      ({ misfit } = report);
      this.settings.onReport?.(report);
    };
    return [{ ...this.columnar, onReport }, requireFit];
  }

  private readonly batchesOf = (rows: EncodedRows): ColumnBatch[] =>
    Array.from(rows.ends, (_, index) => readBatch(bytesOfRows(rows, index), this.schema));

  private async withAdvice(error: unknown): Promise<unknown> {
    if (!(error instanceof Misfit) || error.path === '') return error;
    const { path, position } = error;
    const record = { start: position, end: position + 1, reverse: false };
    const stretches = (whole: Bounds): Bounds[] => [record, ...windowsOf(this.records, whole)];
    const [, observed] = await observe(this.records, this.settings, stretches);
    const wider = Object.entries(schemaFor(observed)).filter(([name]) =>
      `${path}.`.startsWith(`${name}.`),
    );
    return wider.length > 0 ? new Misfit(path, position, Object.fromEntries(wider)) : error;
  }
}
