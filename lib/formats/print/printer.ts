import { decode } from '../../codec/decode';
import { encode } from '../../codec/encode';
import {
  decodeSettings,
  LIMIT_OPTIONS,
  type DecodeOptions,
  type Limits,
} from '../../codec/options';
import { loadSettings } from '../../codec/tape-reader';
import { bytesOf, flag, integerIn, invalidArgument, oneOf } from '../../core/arguments';
import { CborseekError } from '../../core/errors';
import { checkOptionNames } from '../../core/option-names';
import { core, register, registers } from '../../core/addon';
import { soughtOf, type Search } from '../../query/pattern/search';
import { highlightOf } from '../../query/pattern/translate';
import { queryOf, type AnyQuery, type Query } from '../../query/query';
import type { PrintSettings, Report } from '../../query/request';
import { iterate, iterateAsync, type Expand } from '../../query/rounds';
import { bytesOfRows, type EncodedRows } from '../../query/rows';
import { lowerRules, READING_OPTIONS, type ReadingOptions } from '../../query/rules';
import type { Run } from '../../query/run';
import { NO_LIMIT, unheard, type Settings } from '../../query/spec';
import { Cursor } from '../../read/cursor';
import { Records } from '../../read/records';
import type { Range } from '../../sources/collection';
import type { Parts } from '../../sources/part';
import { Table } from './table';

const FORMATS = [
  'ndjson',
  'diag',
  'cbor',
  'csv',
  'table',
  'pretty',
  'raw',
] as const satisfies PrintFormat[];

/** The core copies what it holds of a stream, so it gets a piece at a time. */
const PIECE_BYTES = 64 * 1024;
const MOST_OMITTED = 20;

/**
 * An output format of {@link Printer}. Only `'diag'` and `'cbor'` are lossless.
 * docs/reference/printing.md describes each format.
 */
export type PrintFormat = 'ndjson' | 'diag' | 'cbor' | 'csv' | 'table' | 'pretty' | 'raw';

/**
 * Options for {@link Printer}.
 *
 * The limits apply to {@link Printer.bytes}, while a log keeps the limits that it was opened with.
 * The reading options apply to `'pretty'` and `'table'`, which show times in `timeZone`.
 */
export interface PrintOptions extends Limits, Pick<DecodeOptions, 'invalidUtf8'>, ReadingOptions {
  /**
   * The output format.
   *
   * @defaultValue `'ndjson'`
   */
  format?: PrintFormat | undefined;
  /**
   * The paths to print as columns in `'csv'` and `'table'`. For `'raw'`, it names the one column of
   * a query's rows.
   *
   * @defaultValue The paths found in the records. See {@link Printer.rehearse}.
   */
  columns?: readonly string[] | undefined;
  /**
   * Puts an apostrophe before CSV text that a spreadsheet would run as a formula or change.
   *
   * @defaultValue `true`
   */
  escapeFormulas?: boolean | undefined;
  /** The name of a numeric column that `'table'` draws as bars. */
  bars?: string | undefined;
  /**
   * Adds ANSI colours to `'pretty'` output.
   *
   * @defaultValue `false`
   */
  colors?: boolean | undefined;
  /** The text or pattern to mark with ANSI colours in `'ndjson'` and `'pretty'` output. */
  highlight?: Search | undefined;
  /**
   * The maximum number of records to print, over all calls together.
   *
   * @defaultValue No limit.
   */
  limit?: number | undefined;
}

/** What a printer could not show as it is stored. */
export interface PrintLosses {
  /** The number of strings in which `invalidUtf8: 'replace'` put U+FFFD. */
  replacedStrings: number;
  /** Up to 20 paths whose values had no column in `'csv'` or `'table'`. */
  omittedFields: string[];
}

/** Chunks of output, each of whole records. Nothing is printed until they are asked for. */
type Chunks = Generator<Uint8Array, void>;

/**
 * Ignores a data error while finding columns. The printing pass throws it again, after the rows
 * before it.
 */
function throwUnlessInData(error: unknown): void {
  if (!(error instanceof CborseekError) || error.code === 'ERR_REMOTE') throw error;
}

/**
 * Formats records straight from their encoded bytes, so no JavaScript values are built and no digit
 * is lost.
 *
 * The printing methods yield chunks for you to write. Any mix of calls forms one output, which
 * {@link end} completes. Each call takes time linear in its output, and yields the records before a
 * bad one before it throws.
 *
 * @example
 * ```js
 * import { openSequence, Printer } from 'cborseek';
 *
 * const log = openSequence('events.cbor');
 * const printer = new Printer({ format: 'ndjson' });
 * let text = '';
 * for await (const chunk of printer.rows(log.query({ select: ['level'], limit: 1 }))) text += chunk;
 * for (const chunk of printer.end()) text += chunk;
 * console.log(text.trim()); // {"level":"debug"}
 * log.close();
 * ```
 */
export class Printer {
  private readonly native: Native.Printer;
  private readonly settings: PrintSettings;
  private stream: Native.Stream;
  /** The losses in rows that a query's threads have printed. */
  private readonly lost: PrintLosses = { replacedStrings: 0, omittedFields: [] };
  private readonly table: Table | undefined;
  private readonly limit: number;
  private printed = 0;
  private isRehearsing = false;

  /**
   * Creates a printer.
   *
   * @throws `ERR_INVALID_ARGUMENT` if an option is unknown or invalid.
   */
  constructor(options: PrintOptions = {}) {
    checkOptionNames('Printer', options, {
      format: true,
      columns: true,
      bars: true,
      colors: true,
      highlight: true,
      escapeFormulas: true,
      limit: true,
      invalidUtf8: true,
      ...LIMIT_OPTIONS,
      ...READING_OPTIONS,
    });
    const { columns = [], bars, limit = NO_LIMIT } = options;
    const format = oneOf('format', options.format ?? 'ndjson', FORMATS);
    if (!Array.isArray(columns) || columns.some((name) => typeof name !== 'string'))
      throw invalidArgument('columns', 'an array of paths', columns);
    this.limit = integerIn('limit', limit, 0);

    loadSettings(decodeSettings(options));
    this.stream = core.createStream();
    const sought =
      options.highlight === undefined ? undefined : soughtOf('highlight', options.highlight);
    this.settings = {
      format,
      columns: Array.from<string>(columns),
      flattens: columns.length === 0,
      replace: options.invalidUtf8 === 'replace',
      escapeFormulas: flag('escapeFormulas', options.escapeFormulas, true),
      colors: flag('colors', options.colors),
      highlight: sought ? highlightOf(sought.pattern, sought.word) : '',
      rules: lowerRules(options),
    };
    this.native = core.createPrinter(encode(this.settings));
    this.table = format === 'table' ? new Table(bars) : undefined;
  }

  /** The number of records printed so far. */
  get count(): number {
    return this.printed;
  }

  /**
   * What the printer has so far been unable to show as it is stored. Reading it takes constant
   * time.
   */
  get losses(): PrintLosses {
    return joined(this.report.losses, this.lost);
  }

  /** Prints a log, an array or a dataset, or a range of one. */
  *records(records: Records, range?: Range): Chunks {
    if (!(records instanceof Records))
      throw invalidArgument('records', 'a sequence or a dataset', records);
    const { start, end, reverse } = records.walkBounds(range);
    // Where every record is printed, a limit is a shorter range, which spares the scan a stage.
    const count = Math.min(end - start, this.limit === NO_LIMIT ? Infinity : this.left);
    const { settings } = records.query(
      reverse
        ? { start: Math.max(end - count, start), end, reverse }
        : { start, end: Math.max(start + count, start) },
    );
    const [header, found] = this.headerPass(settings);
    try {
      if (header) iterate(records, header, () => []).next();
    } catch (error) {
      throwUnlessInData(error);
    }
    const plan = this.plan(records, settings, found);
    if (plan) yield* iterate(records, ...plan, { keepsBytes: true });
  }

  /** Prints the rows of a query, on all of its threads and off the event loop. */
  rows(query: AnyQuery): AsyncGenerator<Uint8Array, void> {
    return this.printQuery(queryOf(query), true);
  }

  /** @internal Unless it `keepsBytes`, a chunk is valid only until the next is asked for. */
  async *printQuery(
    { records, settings: own }: Query,
    keepsBytes: boolean,
  ): AsyncGenerator<Uint8Array, void> {
    const settings =
      this.limit === NO_LIMIT ? own : { ...own, limit: Math.min(own.limit, this.left) };
    const [header, found] = this.headerPass(settings);
    if (header)
      await iterateAsync(records, header, () => [])
        .next()
        .catch(throwUnlessInData);
    const plan = this.plan(records, settings, found);
    try {
      if (plan) yield* iterateAsync(records, ...plan, { keepsBytes });
    } catch (error) {
      // A sorted row is printed from a copy. Its record fails in the same way, and says where.
      if (error instanceof CborseekError && !error.file && error.item !== undefined)
        records.read(error.item);
      throw error;
    }
  }

  /**
   * Finds the columns of CSV output in a first pass. It calls `print`, during which records add
   * columns but produce no output. Print the records again afterwards; any damage is thrown in that
   * second pass.
   *
   * It does nothing unless the format is CSV and the columns are not yet set. {@link records} and
   * {@link rows} make this first pass by themselves.
   */
  async rehearse(print: () => Promise<unknown>): Promise<void> {
    if (this.isRehearsing || !core.learnColumns(this.native, true)) return;
    const { printed, stream } = this;
    [this.isRehearsing, this.stream] = [true, core.createStream()];
    try {
      await Promise.resolve().then(print).catch(throwUnlessInData);
    } finally {
      core.learnColumns(this.native, false);
      [this.isRehearsing, this.stream, this.printed] = [false, stream, printed];
    }
  }

  /** Prints one value as a record. */
  *cursor(cursor: Cursor): Chunks {
    if (!(cursor instanceof Cursor)) throw invalidArgument('cursor', 'a cursor', cursor);
    if (this.left === 0) return;
    core.printPlace(cursor.load(), this.native);
    this.printed++;
    yield* this.take();
  }

  /** Prints the items that this chunk of a CBOR sequence completes. An index frame is left out. */
  *bytes(chunk: Uint8Array): Chunks {
    const { length } = bytesOf('chunk', chunk);
    for (let at = 0; at < length && this.left > 0; at += PIECE_BYTES)
      yield* this.feed(chunk.subarray(at, at + PIECE_BYTES));
  }

  /**
   * Prints a chunk of a stored log, as {@link bytes} does, but does not print zeros left by a power
   * loss as records. {@link end} throws `ERR_TRUNCATED` for such zeros, or `ERR_DAMAGED` if more
   * data follows them.
   */
  *logBytes(chunk: Uint8Array): Chunks {
    core.watchForHoles(this.stream);
    yield* this.bytes(chunk);
  }

  /**
   * Prints the rows that `'csv'` and `'table'` hold back to find their columns. The columns are
   * fixed from then on.
   */
  *flush(): Chunks {
    core.flushPrinter(this.native);
    yield* this.take();
  }

  /**
   * Completes the output, and prints any rows that were held back.
   *
   * @throws `ERR_TRUNCATED` if the chunks passed to {@link bytes} end inside an item.
   */
  *end(): Chunks {
    yield* this.flush();
    yield* this.feed(undefined);
    yield* this.flush();
  }

  private get left(): number {
    return this.limit - this.printed;
  }

  private get report(): { columns: string[]; losses: PrintLosses } {
    return decode(new Uint8Array(core.reportOfPrinter(this.native)));
  }

  /** For CSV whose columns are not yet set: a run that finds them, and what it will have found. */
  private headerPass(settings: Settings): [Settings | undefined, Partial<Report>] {
    const found: Partial<Report> = {};
    const canLearn = core.learnColumns(this.native, true);
    core.learnColumns(this.native, this.isRehearsing);
    const order = settings.limit === NO_LIMIT ? [] : settings.order;
    const onReport = (report: Report): void => void Object.assign(found, report);
    return [
      canLearn ? { ...unheard(settings), order, output: { name: 'header' }, onReport } : undefined,
      found,
    ];
  }

  /** How to print the rows of a query, unless it is only to find their columns. */
  private plan(
    records: Parts,
    settings: Settings,
    { columns, rows = NO_LIMIT }: Partial<Report>,
  ): [Settings, Expand<Uint8Array>] | undefined {
    if (columns) core.addColumns(this.native, encode(columns));
    if (this.isRehearsing) {
      this.printed += rows;
      return undefined;
    }
    // Few rows are held back, so that later calls can still add columns.
    if (this.table || core.wouldHold(this.native, rows))
      return [settings, (some, run) => this.printHere(records, some, run)];

    if (columns && this.report.columns.length === 0)
      core.addColumns(this.native, encode(['value']));
    const output = { name: 'text', ...this.settings, columns: this.report.columns } as const;
    const onReport = (report: Report): void => {
      Object.assign(this.lost, joined(this.lost, report.losses!));
      settings.onReport?.(report);
    };
    return [{ ...settings, output, onReport }, (some) => this.passOn(some)];
  }

  private *passOn({ bytes, ends }: EncodedRows): Chunks {
    yield* this.flush();
    this.printed += ends.length;
    yield Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
  }

  private *printHere(records: Parts, rows: EncodedRows, { handle }: Run): Chunks {
    const before = this.printed;
    try {
      yield* this.batches(() => {
        const done = this.printed - before;
        loadSettings(handle!.settings);
        if (done < rows.ends.length)
          core.printRows(bytesOfRows(rows, done, rows.ends.length), this.native);
      });
    } catch (error) {
      // Reading the record itself throws the same error, with its place in the file.
      records.read(rows.positions[this.printed - before]!);
      throw error;
    }
  }

  private feed(piece: Uint8Array | undefined): Chunks {
    core.pushToStream(this.stream, piece);
    return this.batches(() => core.printStream(this.stream, this.native, this.left));
  }

  /** Repeats a call that counts the records that it prints in a register, until it prints none. */
  private *batches(printBatch: () => void): Chunks {
    for (let count = -1; count !== 0;) {
      registers[Native.Register.B] = 0;
      try {
        printBatch();
      } finally {
        this.printed += count = register(Native.Register.B);
        yield* this.take();
      }
    }
  }

  private *take(): Chunks {
    const output = Buffer.from(core.takePrinted(this.native));
    if (output.length === 0) return;
    yield* this.table?.align(output) ?? [output];
  }
}

function joined(a: PrintLosses, b: PrintLosses): PrintLosses {
  return {
    replacedStrings: a.replacedStrings + b.replacedStrings,
    omittedFields: [...new Set([...a.omittedFields, ...b.omittedFields])].slice(0, MOST_OMITTED),
  };
}
