// The one `--format` of the reading verbs, and the way from a printer to standard output.
import { Option } from 'commander';
import {
  CborseekError,
  encode,
  Printer,
  type EncodedRows,
  type PrintFormat,
  type PrintLosses,
  type PrintOptions,
  type ReadingOptions,
} from '..';
import { limitsOf, readingOf, type LimitFlags } from './flags';
import { counted, harmless, failWith, sayLost, UsageError } from './messages';
import { ignoreBrokenPipe, write } from './output';
import { isTerminal } from './streams';

export interface FormatFlags extends LimitFlags, ReadingOptions {
  /** `json` is another name for `ndjson`. */
  format?: PrintFormat | 'json';
  escapeFormulas?: boolean;
  raw?: boolean;
  color?: 'auto' | 'always' | 'never';
}

/** What is printed beside a record. `record` must be its last key. */
export interface Label {
  source?: string;
  position?: number;
  match?: boolean;
  record: null;
}

/** On a terminal, rows that are buffered to find their columns are flushed at this interval. */
const PATIENCE_MS = 500;
const MOST_HELD_ROWS = 1000;

export function formatOptions(): Option[] {
  const formats: NonNullable<FormatFlags['format']>[] = [
    'ndjson',
    'csv',
    'table',
    'pretty',
    'diag',
    'cbor',
    'json',
  ];
  return [
    new Option(
      '--format <format>',
      'the output format; json means ndjson, and diag and cbor are lossless',
    )
      .choices(formats)
      .default('ndjson'),
    new Option('--raw', 'print a text value without quotes or escapes, as jq -r does').conflicts(
      'format',
    ),
    new Option(
      '--color <when>',
      'when to use color; auto uses it on a terminal unless NO_COLOR is set',
    ).choices(['auto', 'always', 'never']),
    new Option(
      '--no-escape-formulas',
      'in CSV, do not put an apostrophe before text that a spreadsheet would reinterpret, such as =A1 or 007',
    ),
  ].map((option) => option.helpGroup('Output:'));
}

export function printOptions(flags: FormatFlags): PrintOptions {
  const { raw, format, escapeFormulas, color = 'auto' } = flags;
  const { NO_COLOR, TERM } = process.env;
  const colors =
    color === 'auto' ? isTerminal('stdout') && !NO_COLOR && TERM !== 'dumb' : color === 'always';
  const reading = format === 'pretty' || format === 'table' ? readingOf(flags) : {};
  return {
    format: raw ? 'raw' : format === 'json' ? 'ndjson' : format,
    escapeFormulas,
    colors,
    ...reading,
    ...limitsOf(flags),
  };
}

/**
 * CSV finds its columns in a pass of its own, unless they are named or the printer can hold all
 * the rows.
 */
export function readsTwice(
  { format, select }: FormatFlags & { select?: unknown },
  limit = Infinity,
): boolean {
  return format === 'csv' && select === undefined && limit > MOST_HELD_ROWS;
}

/**
 * Wraps each row in its label, under the key `record`. Without `labelOf`, returns the rows
 * unchanged.
 */
export function labelled(
  { bytes, ends }: EncodedRows,
  labelOf?: (row: number) => Label,
): Uint8Array {
  if (!labelOf) return bytes;
  const labels = [...ends.keys()].map((row) => encode(labelOf(row)));
  const items = Buffer.allocUnsafe(labels.reduce((sum, { length }) => sum + length, bytes.length));
  let at = 0;
  labels.forEach((label, row) => {
    const record = bytes.subarray(ends[row - 1] ?? 0, ends[row]);
    items.set(label, at);
    // The record takes the place of the null, which is the label's last byte.
    items.set(record, (at += label.length - 1));
    at += record.length;
  });
  return items.subarray(0, at);
}

/** Prints to standard output. */
export class Output {
  readonly printer: Printer;
  /** CSV and raw text have no escapes of their own for what a terminal would obey. */
  private readonly needsEscapes: boolean;
  private reported: PrintLosses = { replacedStrings: 0, omittedFields: [] };

  constructor(options: PrintOptions) {
    const isTTY = isTerminal('stdout');
    if (isTTY && options.format === 'cbor')
      throw new UsageError('CBOR is not for a terminal; redirect it, or use --format diag');
    this.printer = new Printer({ ...options, invalidUtf8: 'replace' });
    this.needsEscapes = isTTY && (options.format === 'csv' || options.format === 'raw');
    if (isTTY) setInterval(() => void this.flush().catch(failWith), PATIENCE_MS).unref();
  }

  async send(chunks: Iterable<Uint8Array> | AsyncIterable<Uint8Array>): Promise<void> {
    for await (const chunk of chunks) {
      if (!this.needsEscapes) await write(chunk);
      else await write(Buffer.from(chunk).toString().split('\n').map(harmless).join('\n'));
    }
  }

  /** Prints values of the verb's own making, in which cursors keep their exact bytes. */
  async values(values: readonly unknown[]): Promise<void> {
    // Encode all the values as one array, then cut off its head, which is as long as the encoded count.
    const items = encode(values).subarray(encode(values.length).length);
    await this.send(this.printer.bytes(items));
  }

  /** Prints rows that stay encoded. */
  rows(rows: EncodedRows, labelOf?: (row: number) => Label): Promise<void> {
    return this.send(this.printer.bytes(labelled(rows, labelOf)));
  }

  /**
   * Runs `print`. For CSV, an extra first pass finds every column, and `print` must report nothing
   * during that pass.
   */
  async twice<T>(print: (isRehearsal: boolean) => Promise<T>): Promise<T> {
    await this.printer.rehearse(() => print(true));
    return print(false);
  }

  flush(): Promise<void> {
    return this.send(this.printer.flush());
  }

  async end(): Promise<void> {
    await untilCut(() => this.send(this.printer.end()));
    this.reportLosses();
  }

  /** Says what has been lost since the last call. */
  reportLosses(): void {
    const losses = this.printer.losses;
    const replaced = losses.replacedStrings - this.reported.replacedStrings;
    const omitted = losses.omittedFields.filter(
      (path) => !this.reported.omittedFields.includes(path),
    );
    this.reported = losses;
    if (replaced > 0)
      sayLost(
        `printed U+FFFD for invalid UTF-8 in ${counted(replaced, 'string')}; --format diag shows the bytes`,
      );
    if (omitted.length > 0)
      sayLost(`no column for ${omitted.join(', ')}; name the columns with --select`);
  }
}

/** Runs `print`, and completes the output. What was printed before a failure is not lost with it. */
export async function withOutput(
  options: PrintOptions,
  print: (output: Output) => Promise<void>,
): Promise<void> {
  const output = new Output(options);
  try {
    await print(output);
  } catch (error) {
    if (output.printer.count > 0) await output.flush().catch(ignoreBrokenPipe);
    throw error;
  }
  await output.end();
}

/** As with a file, a pipe that ends inside a record costs only that record. */
export async function untilCut(finish: () => Promise<void>): Promise<void> {
  try {
    await finish();
  } catch (error) {
    if (!(error instanceof CborseekError && error.code === 'ERR_TRUNCATED')) throw error;
    sayLost(`skipped an unfinished last record at byte ${error.offset} of the input`);
  }
}
