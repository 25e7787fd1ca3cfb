// The converters that the core has.
import { encode } from '../../codec/encode';
import { core, register } from '../../core/addon';
import { createJob } from '../../core/task';
import type { TimeRules } from '../../query/times';
import type { Converter, ItemSink } from './feed';
import type { LineRules } from './options';

/** @internal Which values of JSON are the records. native/formats/json/converter.hpp describes each. */
export type Layout = 'detect' | 'detect spread' | 'values' | 'lines' | 'items' | 'document';

/** @internal Patterns whose named groups are fields, and the groups that are not plain text. */
export interface LinePatterns {
  patterns: readonly string[];
  types: readonly { name: string; type: 'count' | 'time' | 'priority' }[];
}

/** @internal native/binding/import.cpp reads it. */
export type ConverterRequest = LineRules &
  (
    | { kind: 'json'; layout: Layout; items?: string; skipUnfinished: boolean }
    | { kind: 'docker' | 'cri'; isContinued: boolean }
    /** With no patterns it reads logfmt. `date` is in seconds since 1970. */
    | ({
        kind: 'entries';
        times: TimeRules;
        date?: number;
        threads: number;
      } & Partial<LinePatterns>)
  );

/** @internal Converts text to CBOR items as its chunks come. An error ends its use. */
export class NativeConverter implements Converter {
  readonly native: Native.TextConverter;
  /** The chunk that the pool is converting. */
  private aside: Promise<void> | undefined;

  /** `file` names the input in errors. */
  constructor(
    request: ConverterRequest,
    private readonly sink: ItemSink,
    file: string,
    helper?: Native.Job | Native.TextConverter,
  ) {
    this.native = core.createConverter(encode(request), file, helper);
  }

  tally(): Native.Tally {
    return core.tallyOf(this.native);
  }

  push(chunk: Uint8Array): void {
    this.deliverAfter(() => core.pushText(this.native, chunk));
  }

  async pushAside(chunk: Uint8Array): Promise<void> {
    await this.aside;
    const deliver = this.take();
    this.aside = core.pushTextAside(this.native, chunk, createJob());
    // A failure of this conversion is thrown by the next call.
    this.aside.catch(() => undefined);
    deliver();
  }

  async settle(): Promise<void> {
    const { aside } = this;
    this.aside = undefined;
    await aside?.finally(() => this.take()());
  }

  pause(): void {
    this.deliverAfter(() => core.pauseText(this.native));
  }

  end(): void {
    this.deliverAfter(() => core.endText(this.native));
  }

  cut(): void {
    this.deliverAfter(() => core.cutText(this.native));
  }

  private deliverAfter(convert: () => void): void {
    try {
      convert();
    } finally {
      this.take()();
    }
  }

  /** Takes the records that are ready, and returns the function that gives them to the sink. */
  private take(): () => void {
    const items = core.takeConverted(this.native);
    const count = register(Native.Register.A);
    return () => items && this.sink(new Uint8Array(items), count);
  }
}
