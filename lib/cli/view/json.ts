import { buildIndex, openSequence, Printer, type Cursor, type Sequence } from '../..';

function textOf(print: (printer: Printer) => Iterable<Uint8Array>): string {
  const chunks = [...print(new Printer({ invalidUtf8: 'replace' }))];
  return Buffer.concat(chunks).toString().slice(0, -1);
}

/** A value as the command prints it, but a date as a condition takes it, so that it differs from text. */
export function jsonOf(value: Cursor): string {
  const json = textOf((printer) => printer.cursor(value));
  return json.startsWith('"') && value.type === 'tag' ? `{"$date":${json}}` : json;
}

/** Encoded rows as the command prints them. */
export function jsonLinesOf(rows: Uint8Array): string[] {
  return rows.length === 0 ? [] : textOf((printer) => printer.bytes(rows)).split('\n');
}

/** Reads encoded rows, whose cursors are valid only during `read`. */
export function withRows<T>(rows: Uint8Array, read: (rows: Sequence) => T): T {
  // With an index, rows of any kind are taken for CBOR.
  const sequence = openSequence(buildIndex(rows), { invalidUtf8: 'replace' });
  try {
    return read(sequence);
  } finally {
    sequence.close();
  }
}
