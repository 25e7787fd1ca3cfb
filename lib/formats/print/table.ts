import { unpooled } from '../../core/bytes';

/** A longer cell is cut short, unless it is in the last column. */
const WIDEST_CELL = 60;
/** A cell with more bytes than this is assumed to be too wide, and is not measured. */
const MOST_MEASURED = 8 * WIDEST_CELL;
const ELLIPSIS = '…';
const LONGEST_BAR = 40;
const EIGHTHS = ['', ...'▏▎▍▌▋▊▉'];
const GAP = 2;
const [NEWLINE, SPACE, TILDE] = [0x0a, 0x20, 0x7e];
/** An ellipsis and the pieces of a bar take so many bytes for one column. */
const SYMBOL_BYTES = 3;
const CHUNK_BYTES = 2 ** 20;

const NUMBER_OR_NOTHING = /^(-?\d+(\.\d+)?(e[+-]\d+)?|null|)$/;

interface Column {
  width: number;
  numeric: boolean;
}

/** The cells of some lines, counted row by row. They stay bytes, since strings would take most of the time. */
class Cells {
  readonly count: number;
  /** The width of each cell, in terminal columns. */
  readonly widths: Uint32Array;
  /** Where the tab or the newline after each is. */
  private readonly ends: Uint32Array;
  private readonly shortened = new Map<number, string>();

  constructor(private readonly lines: Buffer) {
    // Other control characters are escaped.
    let count = 0;
    for (let at = 0; at < lines.length; at++) if (lines[at]! < SPACE) count++;
    this.count = count;
    this.ends = new Uint32Array(count);
    this.widths = new Uint32Array(count);
    for (let cell = 0, at = 0; cell < count; cell++, at++) {
      const start = at;
      let isAscii = true;
      for (; lines[at]! >= SPACE; at++) if (lines[at]! > TILDE) isAscii = false;
      this.ends[cell] = at;
      this.widths[cell] =
        isAscii || at - start > MOST_MEASURED ? at - start : widthOf(this.text(cell));
    }
  }

  get perLine(): number {
    return this.ends.indexOf(this.lines.indexOf(NEWLINE)) + 1;
  }

  text(cell: number): string {
    return this.lines.toString('utf8', this.startOf(cell), this.ends[cell]);
  }

  shorten(cell: number): void {
    const start = this.startOf(cell);
    const end = Math.min(this.ends[cell]!, start + MOST_MEASURED);
    let [kept, width] = ['', 0];
    for (const character of this.lines.toString('utf8', start, end)) {
      width += character <= '~' ? 1 : widthOf(character);
      if (width >= WIDEST_CELL) break;
      kept += character;
    }
    this.shortened.set(cell, kept + ELLIPSIS);
    this.widths[cell] = widthOf(kept) + 1;
  }

  /** Copies a cell into `out`, and returns the offset of its end. */
  copy(cell: number, out: Buffer, at: number): number {
    const shortened = this.shortened.size > 0 && this.shortened.get(cell);
    if (shortened) return at + out.write(shortened, at);
    for (let from = this.startOf(cell); from < this.ends[cell]!;) out[at++] = this.lines[from++]!;
    return at;
  }

  startOf(cell: number): number {
    return cell === 0 ? 0 : this.ends[cell - 1]! + 1;
  }
}

/** Aligns lines of cells between tabs, the first of which is the header. */
export class Table {
  private columns: Column[] | undefined;
  private barColumn = -1;
  private fullBar = 0;

  constructor(private readonly bars: string | undefined) {}

  /** The first lines set the scale of the bars. Later ones may widen a column. */
  *align(lines: Buffer): Generator<Buffer, void> {
    const cells = new Cells(lines);
    const header = this.columns ? -1 : 0;
    const columns = (this.columns ??= this.survey(cells));
    this.widen(columns, cells);

    const mostAdded = columns.reduce(
      (sum, { width }) => sum + width + GAP + SYMBOL_BYTES,
      LONGEST_BAR * SYMBOL_BYTES,
    );
    // Padding can be many times the size of the cells, so the lines go out in chunks.
    const chunkRows = Math.ceil(CHUNK_BYTES / mostAdded);
    for (let first = 0; first < cells.count;) {
      const end = Math.min(first + chunkRows * columns.length, cells.count);
      const added = ((end - first) / columns.length) * mostAdded;
      const out = Buffer.alloc(cells.startOf(end) - cells.startOf(first) + added, SPACE);
      let at = 0;
      for (; first < end; first += columns.length) {
        at = this.putLine(cells, first, out, at);
        if (this.barColumn >= 0 && first !== header)
          at += out.write(this.bar(Number(cells.text(first + this.barColumn))), at);
        while (out[at - 1] === SPACE) at--;
        out[at++] = NEWLINE;
      }
      yield unpooled(out.subarray(0, at));
    }
  }

  /** `out` is full of spaces. Returns where the gap after the last cell ends. */
  private putLine(cells: Cells, cell: number, out: Buffer, at: number): number {
    for (const { width, numeric } of this.columns!) {
      const padding = Math.max(width - cells.widths[cell]!, 0);
      at = cells.copy(cell++, out, numeric ? at + padding : at) + (numeric ? 0 : padding) + GAP;
    }
    return at;
  }

  private survey(cells: Cells): Column[] {
    const { count, perLine } = cells;
    const header = Array.from({ length: perLine }, (_, i) => cells.text(i));
    const columns = header.map(() => ({ width: 0, numeric: true }));
    this.barColumn = this.bars === undefined ? -1 : header.indexOf(this.bars);
    for (let cell = perLine; cell < count; cell++) {
      columns[cell % perLine]!.numeric &&= NUMBER_OR_NOTHING.test(cells.text(cell));
      if (cell % perLine === this.barColumn)
        this.fullBar = Math.max(this.fullBar, Number(cells.text(cell)) || 0);
    }
    return columns;
  }

  private widen(columns: Column[], cells: Cells): void {
    columns.forEach((column, i) => {
      if (i === columns.length - 1 && this.barColumn < 0 && !column.numeric) return;
      for (let cell = i; cell < cells.count; cell += columns.length) {
        if (cells.widths[cell]! > WIDEST_CELL && !column.numeric) cells.shorten(cell);
        column.width = Math.max(column.width, cells.widths[cell]!);
      }
    });
  }

  private bar(value: number): string {
    if (!(value > 0 && Number.isFinite(value))) return '';
    const eighths = Math.max(Math.round(Math.min(value / this.fullBar, 1) * LONGEST_BAR * 8), 1);
    return '█'.repeat(eighths >> 3) + EIGHTHS[eighths & 7];
  }
}

let stringWidth: ((text: string) => number) | undefined;

function widthOf(text: string): number {
  if (/^[ -~]*$/.test(text)) return text.length;
  return (stringWidth ??= require('string-width') as (text: string) => number)(text);
}
