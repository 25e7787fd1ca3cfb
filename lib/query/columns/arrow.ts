// Frames batches as Arrow IPC. The buffers are the core's, and `apache-arrow` writes what goes between.
import type * as Arrow from 'apache-arrow';
import type { LoweredType } from '../request';
import type { Column, ColumnBatch } from './batch';
import type { Columns } from './columns';
import { lowerType, type Schema } from './types';

/** @internal */
export type ArrowFormat = 'stream' | 'file';

const NO_OFFSETS = new Int32Array(1);

/** A file holds a whole stream after its magic, but Arrow's own writer leaves the schema out of that. */
function fileWriterOf(arrow: typeof Arrow): Arrow.RecordBatchWriter {
  class FileWriter extends arrow.RecordBatchFileWriter {
    protected override _writeSchema(schema: Arrow.Schema): this {
      return super._writeSchema(schema)._writeMessage(arrow.Message.from(schema));
    }
  }
  return new FileWriter();
}

/** @internal Writes one stream or file, a batch at a time. */
export class ArrowWriter {
  private readonly arrow = require('apache-arrow') as typeof Arrow;
  private readonly row: Arrow.Struct;
  private readonly schema: Arrow.Schema;
  private readonly writer: Arrow.RecordBatchWriter;
  private readonly pieces: Uint8Array[] = [];

  constructor(schema: Schema, format: ArrowFormat) {
    const { arrow, pieces } = this;
    this.row = this.typeOf(lowerType(schema)) as Arrow.Struct;
    // So that a later export can be given the same types.
    this.schema = new arrow.Schema(
      this.row.children,
      new Map([['cborseek.schema', JSON.stringify(schema)]]),
    );
    this.writer = format === 'file' ? fileWriterOf(arrow) : new arrow.RecordBatchStreamWriter();
    const sink = new arrow.AsyncByteQueue();
    sink.write = (piece: Uint8Array): void => void pieces.push(piece);
    this.writer.reset(sink, this.schema);
  }

  add({ length, columns }: ColumnBatch): void {
    const row = { type: {}, length, nullCount: 0, values: new Uint8Array(), fields: columns };
    this.writer.write(
      new this.arrow.RecordBatch(
        this.schema,
        this.dataOf(row, this.row) as Arrow.Data<Arrow.Struct>,
      ),
    );
  }

  end(): void {
    this.writer.finish();
  }

  /** What has been written since the last call. */
  take(): Uint8Array {
    return Buffer.concat(this.pieces.splice(0));
  }

  private typeOf({ kind, width, scale, children }: LoweredType): Arrow.DataType {
    const { arrow } = this;
    const fields = children.map((child) => new arrow.Field(child.name, this.typeOf(child), true));
    switch (kind) {
      case 'boolean':
        return new arrow.Bool();
      case 'signed':
      case 'unsigned':
        return new arrow.Int(kind === 'signed', (8 * width) as 8);
      case 'float':
        return width === 4 ? new arrow.Float32() : new arrow.Float64();
      case 'timestamp':
        return new arrow.Timestamp(scale / 3, 'UTC');
      case 'decimal':
        return new arrow.Decimal(scale, width, 128);
      case 'text':
      case 'json':
        return new arrow.Utf8();
      case 'bytes':
        return new arrow.Binary();
      case 'list':
        return new arrow.List(fields[0]!);
      case 'struct':
        return new arrow.Struct(fields);
    }
  }

  private dataOf(column: Column, type: Arrow.DataType): Arrow.Data {
    const {
      length,
      nullCount,
      validity,
      offsets = NO_OFFSETS,
      values,
      elements,
      fields = {},
    } = column;
    const children = (elements ? [elements] : Object.values(fields)).map((child, k) =>
      this.dataOf(child, type.children[k]!.type as Arrow.DataType),
    );
    return new this.arrow.Data(
      type,
      0,
      length,
      nullCount,
      [offsets, values, validity] as Partial<Arrow.Data['buffers']>,
      children,
    );
  }
}

/** @internal Yields one chunk for each batch. If the batches fail, the output has no end marker. */
export async function* arrowChunks(
  columns: Columns,
  format: ArrowFormat,
): AsyncGenerator<Uint8Array, void> {
  const writer = new ArrowWriter(columns.schema, format);
  for await (const batch of columns.batches({ keepsBytes: false })) {
    writer.add(batch);
    yield writer.take();
  }
  writer.end();
  yield writer.take();
}
