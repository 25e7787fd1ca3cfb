// `cborseek/pino`: the target of `pino.transport`, which runs it on a worker thread.
import { flag } from '../../core/arguments';
import { pathOf } from '../../files/file-name';
import { refuseUnknownKeys } from '../../core/option-names';
import { withoutRepeats } from '../../write/warnings';
import { TEXT_OPTIONS, type WriteStream, type WriteStreamOptions } from '../stream/write-stream';
import { refuseAtomic, WRITER_OPTIONS } from '../../write/options';
import { LineStream } from './line-stream';

const OPTIONS = Object.keys({ file: true, sync: true, ...TEXT_OPTIONS, ...WRITER_OPTIONS });
/** What pino and its worker add to the user's options. */
const ADDED_BY_PINO = /^(\$.*|pino[A-Z].*|levels|dedupe)$/;

/**
 * Opens the log for `pino.transport`. `mode` is `'append'` by default, so a restarted service
 * continues its log.
 */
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
    /** The path of the log. */
    file: string;
    /**
     * Hands each line to the operating system before taking the next, even when this is one of
     * several targets.
     *
     * @defaultValue `false`
     */
    sync?: boolean;
  }
}

export = transport;
