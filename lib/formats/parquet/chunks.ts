import type * as Parquet from 'parquet-wasm/node' with { 'resolution-mode': 'import' };
import { ArrowWriter } from '../../query/columns/arrow';
import { emptyBatch } from '../../query/columns/batch';
import type { Columns } from '../../query/columns/columns';
import type { Schema } from '../../query/columns/types';

/** A row group ends at either. It is held in memory until then. */
const [GROUP_ROWS, GROUP_BYTES] = [131_072, 32 * 2 ** 20];

function propertiesFor(parquet: typeof Parquet, schema: Schema): Parquet.WriterProperties {
  let builder = new parquet.WriterPropertiesBuilder()
    .setCompression(parquet.Compression.SNAPPY)
    .setMaxRowGroupSize(GROUP_ROWS)
    .setMaxRowGroupBytes(GROUP_BYTES)
    .setStatisticsEnabled(parquet.EnabledStatistics.Chunk);
  // Times and measurements seldom recur, and finding that out would take a third of the time.
  for (const [name, type] of Object.entries(schema))
    if (typeof type === 'string' && /^(u?int|float|timestamp)/.test(type))
      builder = builder.setColumnDictionaryEnabled(name, false);
  return builder.build();
}

/** @internal The bytes of a Parquet file. If the batches fail, it has no footer. */
export async function* parquetChunks(columns: Columns): AsyncGenerator<Uint8Array, void> {
  const parquet = require('parquet-wasm/node') as typeof Parquet;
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
      propertiesFor(parquet, columns.schema),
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
