import {
  decodeSettings,
  LIMIT_OPTIONS,
  type DecodeOptions,
  type Limits,
} from '../../codec/options';
import { loadSettings } from '../../codec/tape-reader';
import { bytesOf, flag, integerIn, invalidArgument, oneOf } from '../../core/arguments';
import { unpooled } from '../../core/bytes';
import { CborseekError } from '../../core/errors';
import { checkOptionNames } from '../../core/option-names';
import { core, register, registers } from '../../core/addon';
import { soughtOf, type Search } from '../../query/pattern/search';
import { highlightOf } from '../../query/pattern/translate';
import { Cursor } from '../../read/cursor';
import { Records } from '../../read/records';
import { RANGE_OPTIONS, type Bounds, type Range } from '../../sources/collection';
import { loadPart, partsOf, type Part } from '../../sources/part';
import { Table } from './table';

/** In the core's order. */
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

/** `'diag'` and `'cbor'` lose nothing. docs/reference/printing.md describes each. */
export type PrintFormat = 'ndjson' | 'diag' | 'cbor' | 'csv' | 'table' | 'pretty' | 'raw';

/** The limits are for {@link Printer.bytes}. A log keeps those that it was opened with. */
export interface PrintOptions extends Limits, Pick<DecodeOptions, 'invalidUtf8'> {
  /** `'ndjson'` by default. */
  format?: PrintFormat;
  /** For `'csv'` and `'table'`: paths, as a query's. By default, those of the records; see {@link Printer.rehearse}. For `'raw'`: the one of a query's rows. */
  columns?: readonly string[];
  /** For `'csv'`: `false` puts no apostrophe before text that a spreadsheet would run or change. */
  escapeFormulas?: boolean;
  /** For `'table'`: a column of numbers to draw as bars. */
  bars?: string;
  /** For `'pretty'`: ANSI colours. */
  colors?: boolean;
  /** For `'ndjson'` and `'pretty'`: what to mark in text, with ANSI colours. */
  highlight?: Search;
  /** Prints no more records than this, from all sources together. */
  limit?: number;
}

/** What a printer could not show as it is stored. */
export interface PrintLosses {
  /** Strings in which `invalidUtf8: 'replace'` put U+FFFD. */
  replacedStrings: number;
  /** Up to 20 paths whose values found no cell in `'csv'` or `'table'`. */
  omittedFields: string[];
}

/** Chunks of output, each of whole records. Nothing is printed until they are asked for. */
type Chunks = Generator<Uint8Array, void>;

/** A rehearsal ends at an error in the data, which the printing meets again after the rows before it. */
function throwUnlessInData(error: unknown): void {
  if (!(error instanceof CborseekError) || error.code === 'ERR_REMOTE') throw error;
}

/**
 * Prints records straight from their encoded bytes, so nothing is built in JavaScript and no digit is
 * lost. Any mix of its calls makes one output, which {@link end} completes. Each is linear in the
 * bytes printed, and gives the records before a bad one before it throws.
 */
export class Printer {
  private readonly native: Native.Printer;
  private stream: Native.Stream;
  private readonly table: Table | undefined;
  private readonly limit: number;
  private printed = 0;
  private isRehearsing = false;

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
    });
    const { columns = [], bars, limit = Number.MAX_SAFE_INTEGER } = options;
    const format = oneOf('format', options.format ?? 'ndjson', FORMATS);
    if (!Array.isArray(columns) || columns.some((name) => typeof name !== 'string'))
      throw invalidArgument('columns', 'an array of paths', columns);
    this.limit = integerIn('limit', limit, 0);

    loadSettings(decodeSettings(options));
    this.stream = core.createStream();
    const sought =
      options.highlight === undefined ? undefined : soughtOf('highlight', options.highlight);
    this.native = core.createPrinter(FORMATS.indexOf(format), {
      columns,
      replace: options.invalidUtf8 === 'replace',
      escapeFormulas: flag('escapeFormulas', options.escapeFormulas, true),
      colors: flag('colors', options.colors),
      highlight: sought ? highlightOf(sought.pattern, sought.word) : '',
    });
    this.table = format === 'table' ? new Table(bars) : undefined;
  }

  /** The records printed so far. */
  get count(): number {
    return this.printed;
  }

  /** Constant time. */
  get losses(): PrintLosses {
    return core.printerLosses(this.native);
  }

  /** Prints a log, an array or a dataset, or a range of one. */
  *records(records: Records, range?: Range): Chunks {
    if (!(records instanceof Records))
      throw invalidArgument('records', 'a sequence or a dataset', records);
    checkOptionNames('a range', range, RANGE_OPTIONS);
    const bounds = records.bounds(range);
    const endRehearsal = this.startRehearsal();
    try {
      if (endRehearsal) yield* this.range(records, bounds);
    } catch (error) {
      throwUnlessInData(error);
    } finally {
      endRehearsal?.();
    }
    yield* this.range(records, bounds);
  }

  /**
   * If this is CSV whose columns are not yet set, calls `print`, during which records only add columns. Print them
   * again afterwards, when damage is met in its turn. {@link records} does so by itself.
   */
  async rehearse(print: () => Promise<unknown>): Promise<void> {
    const endRehearsal = this.startRehearsal();
    if (endRehearsal)
      await Promise.resolve().then(print).catch(throwUnlessInData).finally(endRehearsal);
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
   * As {@link bytes}, for the chunks of a stored log. A run of zeros that a power loss left is not
   * printed as records: {@link end} throws `ERR_TRUNCATED` for it, or `ERR_DAMAGED` if more follows.
   */
  *logBytes(chunk: Uint8Array): Chunks {
    core.watchForHoles(this.stream);
    yield* this.bytes(chunk);
  }

  /** Prints the rows that `'csv'` and `'table'` hold back to find their columns, which are then set. */
  *flush(): Chunks {
    core.flushPrinter(this.native);
    yield* this.take();
  }

  /** As {@link flush}. It throws `ERR_TRUNCATED` if the chunks of {@link bytes} end inside an item. */
  *end(): Chunks {
    yield* this.flush();
    yield* this.feed(undefined);
    yield* this.flush();
  }

  private get left(): number {
    return this.limit - this.printed;
  }

  /** Returns what ends it, if there is one. */
  private startRehearsal(): (() => void) | undefined {
    if (this.isRehearsing || !core.learnColumns(this.native, true)) return undefined;
    const { printed, stream } = this;
    [this.isRehearsing, this.stream] = [true, core.createStream()];
    return () => {
      core.learnColumns(this.native, false);
      [this.isRehearsing, this.stream, this.printed] = [false, stream, printed];
    };
  }

  private *range(records: Records, bounds: Bounds): Chunks {
    for (const part of partsOf(records, bounds)) {
      yield* this.part(part, bounds.reverse);
      if (this.left === 0) return;
    }
  }

  private *part(part: Part, reverse: boolean): Chunks {
    const { start } = part;
    let { end } = part;
    if (reverse) {
      core.length(loadPart(part));
      end = Math.min(end, register(Native.Register.A));
    }
    const before = this.printed;
    yield* this.batches(() => {
      const done = this.printed - before;
      const count = Math.max(Math.min(end - start - done, this.left), 0);
      core.printRange(
        loadPart(part),
        this.native,
        reverse ? end - 1 - done : start + done,
        count,
        reverse,
      );
    });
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
    yield this.table ? unpooled(Buffer.from(this.table.align(output))) : output;
  }
}
