// `cborseek/pino`: the target of `pino.transport`, which runs it on a worker thread.
import { WriteStream, type WriteStreamOptions } from '../stream/write-stream';

/** Opens the log, by default to append, so that a service goes on where it stopped. */
function transport(options: transport.Options): WriteStream {
  const { file, mode = 'append' } = options;
  // pino adds options of its own, so unknown names cannot be refused.
  return new WriteStream(file, { ...options, mode, input: 'ndjson' });
}

// eslint-disable-next-line @typescript-eslint/no-namespace -- `export =` has no other way to name a type
declare namespace transport {
  /** The writer's options and the log's path. pino cannot pass a function to its worker. */
  interface Options extends Omit<WriteStreamOptions, 'input' | 'arena'> {
    file: string;
  }
}

export = transport;
