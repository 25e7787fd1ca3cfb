// A query's rows as batches of columns.
import { CborseekError, settingOf } from '../../core/errors';
import type { Parts } from '../../sources/part';
import type { Report } from '../request';
import { iterate, iterateAsync, type LoopOptions } from '../rounds';
import { bytesOfRows, type EncodedRows } from '../rows';
import type { Settings } from '../spec';
import { readBatch, type ColumnBatch } from './batch';
import { MOST_COLUMNS, profileOf } from './infer';
import { lowerType, schemaFor, type Schema } from './types';

const NANOS = 'timestamp(ns)';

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

  /** The same rows under a schema with the same names. */
  withSchema(schema: Schema): Columns {
    return new Columns(this.records, this.settings, schema);
  }

  *[Symbol.iterator](): Generator<ColumnBatch, void> {
    const [settings, requireFit] = this.start();
    yield* iterate(this.records, settings, this.batchesOf, { keepsBytes: true });
    requireFit();
  }

  [Symbol.asyncIterator](): AsyncGenerator<ColumnBatch, void> {
    return this.batches({ keepsBytes: true });
  }

  /** Unless `keepsBytes` is set, a batch is valid only until the next one is requested. */
  async *batches(options: LoopOptions): AsyncGenerator<ColumnBatch, void> {
    const [settings, requireFit] = this.start();
    try {
      yield* iterateAsync(this.records, settings, this.batchesOf, options);
      requireFit();
    } catch (error) {
      throw await this.withAdvice(error);
    }
  }

  /**
   * Returns the settings for one run, and a function that throws afterwards if a value did not fit
   * its column.
   */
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

  /** Whether a column of times only has too coarse a unit. A profile sees no times in numbers or text. */
  private async fitsInNanos(name: string): Promise<boolean> {
    const type = this.schema[name];
    if (typeof type !== 'string' || !type.startsWith('timestamp') || type === NANOS) return false;
    const batches = this.withSchema({ ...this.schema, [name]: NANOS }).batches({});
    try {
      while (!(await batches.next()).done);
      return true;
    } catch (error) {
      return error instanceof Misfit && error.path !== name;
    }
  }

  private async withAdvice(error: unknown): Promise<unknown> {
    if (!(error instanceof Misfit) || error.path === '') return error;
    const { path, position } = error;
    if (await this.fitsInNanos(path)) return new Misfit(path, position, { [path]: NANOS });
    const observed = await profileOf(this.records, this.settings);
    if (observed.isPartial && !Object.hasOwn(this.schema, path.split('.')[0]!))
      return new CborseekError(
        'ERR_LIMIT',
        `the records have over ${MOST_COLUMNS.toLocaleString('en-US')} different fields, which is the most columns that are found`,
        { option: 'select', remedy: '`select` the columns' },
      );
    const wider = Object.entries(schemaFor(observed)).filter(([name]) =>
      `${path}.`.startsWith(`${name}.`),
    );
    return wider.length > 0 ? new Misfit(path, position, Object.fromEntries(wider)) : error;
  }
}
