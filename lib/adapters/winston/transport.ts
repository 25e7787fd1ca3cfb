import TransportStream from 'winston-transport';
import { isError, loggable } from '../../codec/loggable';
import { handlerOf, type EncodeSettings } from '../../codec/options';
import { pathOf, type FileName } from '../../files/files';
import { checkOptionNames } from '../../core/option-names';
import { absolutePath } from '../../files/paths';
import { codeOf } from '../../core/errors';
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

const SPLAT = Symbol.for('splat');
/** The codes that blame the entry, and not the disk. */
const REFUSALS: unknown[] = ['ERR_UNENCODABLE', 'ERR_DUPLICATE_KEY', 'ERR_LIMIT'];

/** What winston calls `info`. */
interface Entry {
  level?: unknown;
  message?: unknown;
  name?: unknown;
  stack?: unknown;
  [SPLAT]?: unknown[];
}

/** The log's path, the writer's options, and those of every winston transport. */
export interface CborseekTransportOptions
  extends
    Omit<WriterOptions, 'arena' | 'atomic'>,
    Omit<TransportStream.TransportStreamOptions, 'log' | 'logv' | 'close'> {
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
  private writer: Writer;
  /** Absent while the writer is closed. */
  private cancelExit: (() => void) | undefined;

  /** Opens the log as `createWriter` does, and throws what that would. */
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
    this.writer = this.open(options.mode ?? 'append');
  }

  /** Called by winston with each entry. It never throws. */
  override log(info: object, next?: () => void): void {
    try {
      // winston closes a transport that it is about to add again, as `configure` does.
      if (!this.cancelExit) this.writer = this.open('append');
      this.store(withErrorName(info));
      if (this.bursts.begins() && this.options.flushMs === undefined) this.writer.flush();
    } catch (error) {
      this.options.onError(error as Error);
    }
    this.emit('logged', info);
    next?.();
  }

  /** Seals the log. winston calls it when the logger closes or removes this transport. */
  override close(): void {
    this.release();
    try {
      this.writer.close();
    } catch (error) {
      this.options.onError(error as Error);
    }
  }

  /** @internal */
  override _final(done: () => void): void {
    void this.writer
      .closeAsync()
      .catch(this.options.onError)
      .finally(() => done());
    this.release();
  }

  /** Nearly every entry can be written as it is, so only one that fails is copied. */
  private store(entry: Entry): void {
    try {
      this.writer.write(entry);
    } catch {
      this.storeCopy(entry);
    }
  }

  private storeCopy(entry: Entry): void {
    const claims = (value: object): boolean => handlerOf(this.encoding, value) !== undefined;
    const copy = loggable(entry, claims, this.encoding.maxDepth) as Entry;
    try {
      this.writer.write(copy);
    } catch (error) {
      if (!REFUSALS.includes(codeOf(error))) throw error;
      const [level, message] = [copy.level, copy.message].map(textOrNull);
      this.writer.write({ level, message, unencodable: (error as Error).message });
    }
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

/** For `logger.error(text, error)` winston copies all of the error into the entry but its name. */
function withErrorName(info: Entry): Entry {
  if (info.stack === undefined || 'name' in info) return info;
  const error = Object(info[SPLAT]?.[0]) as object;
  return isError(error) && error.stack === info.stack ? { ...info, name: error.name } : info;
}
