import type * as Parquet from 'parquet-wasm/node' with { 'resolution-mode': 'import' };
import { oneOf } from '../../core/arguments';
import { CborseekError } from '../../core/errors';
import { ArrowWriter } from '../../query/columns/arrow';
import { emptyBatch } from '../../query/columns/batch';
import type { Columns } from '../../query/columns/columns';
import { isList, type ColumnType, type Schema } from '../../query/columns/types';

/** The codec that compresses the pages of a Parquet file. */
export type ParquetCompression = 'zstd' | 'snappy';

/** @internal */
export function compressionOf(given: unknown = 'zstd'): ParquetCompression {
  return oneOf('compression', given, ['zstd', 'snappy']);
}

/** A row group is held in memory until it reaches either of these limits. */
const [GROUP_ROWS, GROUP_BYTES] = [131_072, 32 * 2 ** 20];

function loadWriter(): typeof Parquet {
  try {
    return require('parquet-wasm/node') as typeof Parquet;
  } catch (cause) {
    if ((cause as Error).name !== 'RangeError') throw cause;
    const reason =
      'Parquet is written in WebAssembly, which could not reserve its 10 GB of addresses; raise `ulimit -v`, or start Node with --disable-wasm-trap-handler';
    throw new CborseekError('ERR_LIMIT', reason, {}, { cause });
  }
}

/** Parquet has no times in seconds. */
function storedType(type: ColumnType): ColumnType {
  if (typeof type === 'string')
    return type.replaceAll(' ', '') === 'timestamp(s)' ? 'timestamp(ms)' : type;
  if (isList(type)) return [storedType(type[0])];
  return Object.fromEntries(Object.entries(type).map(([name, own]) => [name, storedType(own)]));
}

const hasFloats = (type: ColumnType): boolean =>
  typeof type === 'string'
    ? type.includes('float')
    : Object.values<ColumnType>(type).some(hasFloats);

function propertiesFor(
  parquet: typeof Parquet,
  schema: Schema,
  compression: ParquetCompression,
): Parquet.WriterProperties {
  const { Compression, EnabledStatistics, Encoding } = parquet;
  const types = Object.entries(schema);
  // The statistics of floats leave NaN out, and readers then skip rows that have it. Only a column
  // at the top can have a setting of its own.
  const nestsFloats = types.some(([, type]) => typeof type !== 'string' && hasFloats(type));
  let builder = new parquet.WriterPropertiesBuilder()
    .setCompression(compression === 'zstd' ? Compression.ZSTD : Compression.SNAPPY)
    .setMaxRowGroupSize(GROUP_ROWS)
    .setMaxRowGroupBytes(GROUP_BYTES)
    .setStatisticsEnabled(EnabledStatistics[nestsFloats ? 'None' : 'Chunk']);
  for (const [name, type] of types) {
    if (typeof type !== 'string') continue;
    builder = builder.setColumnStatisticsEnabled(
      name,
      EnabledStatistics[hasFloats(type) ? 'None' : 'Chunk'],
    );
    // Times and measurements seldom recur, and finding that out would take a third of the time.
    if (/^(u?int|float|timestamp)/.test(type))
      builder = builder.setColumnDictionaryEnabled(name, false);
    if (/^(u?int|timestamp)/.test(type))
      builder = builder.setColumnEncoding(name, Encoding.DELTA_BINARY_PACKED);
  }
  return builder.build();
}

/** @internal The bytes of a Parquet file. If the batches fail, it has no footer. */
export async function* parquetChunks(
  given: Columns,
  compression: ParquetCompression,
): AsyncGenerator<Uint8Array, void> {
  const parquet = loadWriter();
  const columns = given.withSchema(storedType(given.schema) as Schema);
  const batches = columns[Symbol.asyncIterator]();
  const state: { failure?: { cause: unknown }; isOver?: true; wanted?: Promise<void> } = {};
  let isEmpty = true;

  const nextBatch = async (): Promise<Parquet.RecordBatch | undefined> => {
    await state.wanted;
    const { done, value } = state.isOver
      ? { done: true as const, value: undefined }
      : await batches.next();
    // The writer takes its schema from its first batch.
    if (done && !isEmpty) return undefined;
    isEmpty = false;
    const framed = new ArrowWriter(columns.schema, 'stream');
    framed.add(value ?? emptyBatch(columns.schema));
    framed.end();
    const table = parquet.Table.fromIPCStream(framed.take());
    const batch = table.recordBatch(0);
    table.free();
    return batch;
  };
  // The writer cannot be told of a failure, so its input just ends, and what it then writes is dropped.
  const pull = async (input: ReadableStreamDefaultController): Promise<void> => {
    const batch = await nextBatch().catch((cause: unknown) => void (state.failure = { cause }));
    if (batch) input.enqueue(batch);
    else input.close();
  };
  const output = (await parquet
    .transformParquetStream(
      new ReadableStream({ pull }, { highWaterMark: 0 }),
      propertiesFor(parquet, columns.schema, compression),
    )
    .catch((cause: unknown) => {
      throw state.failure ? state.failure.cause : cause;
    })) as ReadableStream<Uint8Array>;
  let resume = (): void => undefined;
  try {
    for await (const chunk of output.values({ preventCancel: true })) {
      if (state.failure) break;
      // The writer would go on, however slow the consumer.
      state.wanted = new Promise((resolve) => (resume = resolve));
      yield chunk;
      resume();
    }
  } catch (cause) {
    state.failure ??= { cause };
  } finally {
    state.isOver = true;
    resume();
    await batches.return();
    await output.pipeTo(new WritableStream()).catch(() => undefined);
  }
  if (state.failure) throw state.failure.cause;
}
