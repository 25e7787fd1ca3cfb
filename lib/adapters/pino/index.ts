// `cborseek/pino`: the target of `pino.transport`, which runs it on a worker thread.
import { flag } from '../../core/arguments';
import { pathOf } from '../../files/files';
import { refuseUnknownKeys } from '../../core/option-names';
import { withoutRepeats } from '../../write/warnings';
import { TEXT_OPTIONS, type WriteStream, type WriteStreamOptions } from '../stream/write-stream';
import { refuseAtomic, WRITER_OPTIONS } from '../../write/options';
import { LineStream } from './line-stream';

const OPTIONS = Object.keys({ file: true, sync: true, ...TEXT_OPTIONS, ...WRITER_OPTIONS });
/** What pino and its worker add to the user's options. */
const ADDED_BY_PINO = /^(\$.*|pino[A-Z].*|levels|dedupe)$/;

/** Opens the log, by default to append, so that a service goes on where it stopped. */
function transport(options: transport.Options): WriteStream {
  const given = Object.entries({ ...options }).filter(([name]) => !ADDED_BY_PINO.test(name));
  refuseUnknownKeys('cborseek/pino', Object.fromEntries(given), OPTIONS);
  const file = pathOf(options?.file);
  refuseAtomic(options);
  const { sync, skipInvalid, keepText = !skipInvalid } = options;
  const { mode = 'append', onError = withoutRepeats() } = options;
  return new LineStream(file, { ...options, mode, keepText, onError }, flag('sync', sync));
}

// eslint-disable-next-line @typescript-eslint/no-namespace -- `export =` has no other way to name a type
declare namespace transport {
  /** The writer's options and the log's path. pino cannot pass a function to its worker. */
  interface Options extends Omit<WriteStreamOptions, 'input' | 'arena' | 'atomic'> {
    file: string;
    /** Hands each line to the OS before the next is taken, also as one of several targets. */
    sync?: boolean;
  }
}

export = transport;
