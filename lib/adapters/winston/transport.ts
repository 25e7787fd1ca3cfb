import TransportStream from 'winston-transport';
import { loggable } from '../../codec/loggable';
import { handlerOf, type EncodeSettings } from '../../codec/options';
import { pathOf, type FileName } from '../../files/file-name';
import { checkOptionNames } from '../../core/option-names';
import { absolutePath } from '../../files/paths';
import { CborseekError, codeOf } from '../../core/errors';
import { Bursts } from '../stream/bursts';
import { withoutRepeats } from '../../write/warnings';
import { atExit } from '../../core/exit';
import {
  refuseAtomic,
  WRITER_OPTIONS,
  writerSettings,
  type WriterOptions,
} from '../../write/options';
import { openWriter } from '../../write/create';
import type { Writer } from '../../write/writer';
import { Backlog } from './backlog';
import { asFormatted, LEVEL, recordOf, SPLAT, type Entry } from './entry';

const RETRY_MS = 250;
/** The codes that blame the entry, and not the disk. */
const REFUSALS: unknown[] = ['ERR_UNENCODABLE', 'ERR_DUPLICATE_KEY', 'ERR_LIMIT'];

/** The log's path, the writer's options, and those of every winston transport. */
export interface CborseekTransportOptions
  extends
    Omit<WriterOptions, 'arena' | 'atomic'>,
    Omit<TransportStream.TransportStreamOptions, 'log' | 'logv' | 'close'> {
  /** The path of the log. */
  file: FileName;
}

/**
 * A winston transport that stores the fields of each entry as a record. `mode` is `'append'` by
 * default. Failures after the log has opened go to `onError`, or else become process warnings.
 */
export class CborseekTransport extends TransportStream {
  private readonly file: string;
  /** @internal */
  private readonly options: WriterOptions & Required<Pick<WriterOptions, 'onError'>>;
  /** @internal */
  private readonly bursts = new Bursts();
  /** @internal */
  private readonly encoding: EncodeSettings;
  /** @internal */
  private readonly backlog: Backlog;
  private retry: NodeJS.Timeout | undefined;
  private writer: Writer;
  /** Absent while the writer is closed. */
  private cancelExit: (() => void) | undefined;

  /** Opens the log, and throws the same errors as `createWriter`. */
  constructor(options: CborseekTransportOptions) {
    checkOptionNames<CborseekTransportOptions & WriterOptions>('CborseekTransport', options, {
      file: true,
      level: true,
      format: true,
      silent: true,
      handleExceptions: true,
      handleRejections: true,
      ...WRITER_OPTIONS,
    });
    refuseAtomic(options);
    super(options);
    this.file = absolutePath(pathOf(options?.file));
    // Checked as they were given, before `onError` is wrapped.
    this.encoding = writerSettings(this.file, options).encode;
    this.options = { ...options, onError: withoutRepeats(options.onError) };
    this.backlog = new Backlog(this.encoding);
    this.writer = this.open(options.mode ?? 'append');
    // The logger's text must not outlast what this transport's own format does to the fields.
    const { format } = options;
    if (!format) return;
    this.format = {
      transform: (info) =>
        format.transform(
          {
            ...asFormatted(info, this.claims),
            [LEVEL]: (info as Entry)[LEVEL],
            [SPLAT]: (info as Entry)[SPLAT],
          } as typeof info,
          format.options,
        ),
    };
  }

  /** Called by winston with each entry. It never throws. */
  override log(info: object, next?: () => void): void {
    try {
      // winston closes a transport that it is about to add again, as `configure` does.
      if (!this.cancelExit) this.writer = this.open('append');
      this.take(recordOf(info, this.claims));
      if (this.bursts.begins() && this.options.flushMs === undefined) this.writer.flush();
    } catch (error) {
      this.options.onError(error as Error);
    }
    this.emit('logged', info);
    if ('exception' in info || 'rejection' in info) this.letProcessExit();
    next?.();
  }

  /** Seals the log. winston calls it when the logger closes or removes this transport. */
  override close(): void {
    this.release();
    this.endBacklog();
    try {
      this.writer.close();
    } catch (error) {
      this.options.onError(error as Error);
    }
  }

  /** @internal */
  override _final(done: () => void): void {
    this.endBacklog();
    void this.writer
      .closeAsync()
      .catch(this.options.onError)
      .finally(() => done());
    this.release();
  }

  /** @internal */
  private readonly claims = (value: object): boolean =>
    handlerOf(this.encoding, value) !== undefined;

  /** @internal An entry that the writer cannot take waits, and so does each after it. */
  private take(entry: Entry): void {
    if (this.backlog.size > 0) this.catchUp();
    if (this.backlog.size > 0) {
      this.store(entry, this.backlog);
      if (this.backlog.dropped !== 1) return;
      const reason =
        'too many lines are waiting, so new ones are dropped until the log can be written';
      throw new CborseekError('ERR_LIMIT', reason, { file: this.file });
    }
    try {
      this.store(entry, this.writer);
    } catch (error) {
      this.store(entry, this.backlog);
      this.retry ??= setInterval(() => this.catchUp(), RETRY_MS).unref();
      throw error;
    }
  }

  private catchUp(): void {
    try {
      this.backlog.moveTo(this.writer);
    } catch {
      // The failure that began the wait has been reported, and the writer reports its own retries.
      return;
    }
    clearInterval(this.retry);
    this.retry = undefined;
  }

  private endBacklog(): void {
    if (!this.retry) return;
    this.catchUp();
    clearInterval(this.retry);
    this.retry = undefined;
    const { size } = this.backlog;
    const reason = `${size} lines could not be written before the log was closed`;
    if (size > 0)
      this.options.onError(new CborseekError('ERR_CLOSED', reason, { file: this.file }));
  }

  /** @internal Nearly every entry can be written as it is, so only one that fails is copied. */
  private store(entry: Entry, to: Pick<Writer, 'write'>): void {
    try {
      to.write(entry);
    } catch {
      const copy = loggable(entry, this.claims, this.encoding.maxDepth) as Entry;
      try {
        to.write(copy);
      } catch (error) {
        if (!REFUSALS.includes(codeOf(error))) throw error;
        const [level, message] = [copy.level, copy.message].map(textOrNull);
        to.write({ level, message, unencodable: (error as Error).message });
      }
    }
  }

  /**
   * After an uncaught error, winston sets `_ending` and waits up to 3 s for `'finish'` before it exits.
   * Only its listener is called: the event would take this transport off a logger that may go on.
   */
  private letProcessExit(): void {
    const transport = this as { _ending?: boolean };
    if (!transport._ending) return;
    transport._ending = false;
    const listener = this.rawListeners('finish').at(-1);
    // The other transports get the entry first, and the log is sealed at exit.
    setImmediate(() => void listener?.call(this));
  }

  private open(mode: WriterOptions['mode']): Writer {
    const writer = openWriter(this.file, { ...this.options, mode });
    this.cancelExit = atExit(() => this.close());
    return writer;
  }

  private release(): void {
    this.cancelExit?.();
    this.cancelExit = undefined;
  }
}

function textOrNull(value: unknown): string | null {
  return typeof value === 'string' ? value : null;
}
