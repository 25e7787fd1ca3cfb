import { heap } from '../../core/addon';

/** A longer cell is cut short, unless it is in the last column. */
const WIDEST_CELL = 60;
const LONGEST_BAR = 40;
const EIGHTHS = ['', ...'▏▎▍▌▋▊▉'];
const GAP = '  ';

const ASCII = /^[ -~]*$/;
const NUMBER_OR_NOTHING = /^(-?\d+(\.\d+)?(e[+-]\d+)?|null|)$/;

/** The heap that a cell takes beside its text, and that a character takes with its copies. */
const CELL_BYTES = 48;
const CHARACTER_BYTES = 4;

function requireHeap(bytes: number): void {
  heap.require(bytes, 'the table', 'print fewer columns or another format');
}

interface Column {
  width: number;
  numeric: boolean;
}

/** Aligns lines of cells between tabs, the first of which is the header. */
export class Table {
  private columns: Column[] | undefined;
  private barColumn = -1;
  private fullBar = 0;

  constructor(private readonly bars: string | undefined) {}

  /** The first lines set the scale of the bars. Later ones may widen a column. */
  align(lines: Buffer): string {
    const rows = cellsOf(lines);
    const header = this.columns ? undefined : rows[0];
    const columns = (this.columns ??= this.survey(rows));
    const last = this.barColumn < 0 ? columns.length - 1 : -1;
    for (const cells of rows) {
      columns.forEach((column, i) => {
        if (i !== last && !column.numeric) cells[i] = shortened(cells[i]!);
        if (i !== last || column.numeric) column.width = Math.max(column.width, widthOf(cells[i]!));
      });
    }

    const lineWidth = columns.reduce((sum, { width }) => sum + width + GAP.length, LONGEST_BAR);
    requireHeap(CHARACTER_BYTES * (rows.length * lineWidth + lines.length));
    const line = (cells: string[]): string => {
      const padded = columns.map(({ width, numeric }, i) => {
        const padding = ' '.repeat(Math.max(width - widthOf(cells[i]!), 0));
        return numeric ? padding + cells[i] : cells[i] + padding;
      });
      const bar = cells === header ? '' : this.bar(Number(cells[this.barColumn]));
      return `${[...padded, bar].join(GAP).trimEnd()}\n`;
    };
    return rows.map(line).join('');
  }

  private survey([header = [], ...rows]: string[][]): Column[] {
    this.barColumn = this.bars === undefined ? -1 : header.indexOf(this.bars);
    this.fullBar = rows.reduce(
      (most, cells) => Math.max(most, Number(cells[this.barColumn]) || 0),
      0,
    );
    return header.map((_, i) => ({
      width: 0,
      numeric: rows.every((cells) => NUMBER_OR_NOTHING.test(cells[i]!)),
    }));
  }

  private bar(value: number): string {
    if (!(value > 0 && Number.isFinite(value))) return '';
    const eighths = Math.max(Math.round(Math.min(value / this.fullBar, 1) * LONGEST_BAR * 8), 1);
    return '█'.repeat(eighths >> 3) + EIGHTHS[eighths & 7];
  }
}

function cellsOf(lines: Buffer): string[][] {
  let cells = 0;
  // Other control characters are escaped, so these are the tabs and the ends of lines.
  for (let i = 0; i < lines.length; i++) if (lines[i]! < 0x20) cells++;
  requireHeap(CELL_BYTES * cells + CHARACTER_BYTES * lines.length);
  const text = lines.toString('utf8', 0, lines.length - 1);
  return text.split('\n').map((line) => line.split('\t'));
}

let stringWidth: ((text: string) => number) | undefined;

/** In the columns of a terminal. */
function widthOf(text: string): number {
  if (ASCII.test(text)) return text.length;
  return (stringWidth ??= require('string-width') as (text: string) => number)(text);
}

function shortened(text: string): string {
  // A character is at most two code units and two columns.
  if (text.length <= WIDEST_CELL / 2) return text;
  if (text.length <= 2 * WIDEST_CELL && widthOf(text) <= WIDEST_CELL) return text;
  let kept = '';
  let width = 0;
  for (const character of text) {
    width += widthOf(character);
    if (width >= WIDEST_CELL) break;
    kept += character;
  }
  return `${kept}…`;
}
