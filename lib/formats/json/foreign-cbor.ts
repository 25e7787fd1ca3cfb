import { decodeSettings } from '../../codec/options';
import { loadSettings } from '../../codec/tape-reader';
import { core, register } from '../../core/addon';
import { CborseekError } from '../../core/errors';
import { DEFAULT_ITEM_BYTES, type JsonOptions } from './converter';
import { MOST_PROBLEMS, type Converter, type ItemSink } from './feed';

/** @internal Rewrites another producer's CBOR sequence into records that queries can enter. */
export class CborConverter implements Converter {
  skipped = 0;
  readonly problems: string[] = [];
  private readonly stream: Native.Stream;

  constructor(
    private readonly options: JsonOptions,
    private readonly sink: ItemSink,
    private readonly file: string,
  ) {
    const { maxDepth, maxItemBytes = DEFAULT_ITEM_BYTES } = options;
    loadSettings(decodeSettings({ maxDepth, maxItemBytes }));
    this.stream = core.createStream();
  }

  push(chunk: Uint8Array): void {
    this.convert(chunk, false);
  }

  end(): void {
    this.convert(undefined, Boolean(this.options.skipInvalid));
  }

  cut(): void {
    this.convert(undefined, true);
  }

  private convert(chunk: Uint8Array | undefined, mayBeCut: boolean): void {
    core.pushToStream(this.stream, chunk);
    const records: Uint8Array[] = [];
    let count = 0;
    try {
      for (let more = true; more;) {
        try {
          const bytes = core.rewriteFromStream(this.stream, this.options.items, this.file);
          if (!bytes) break;
          records.push(new Uint8Array(bytes));
          count += register(Native.Register.A);
        } catch (error) {
          if (!(error instanceof CborseekError)) throw error;
          more = register(Native.Register.B) === 1;
          if (more ? !this.options.skipInvalid : !(mayBeCut && error.code === 'ERR_TRUNCATED'))
            throw error;
          if (this.skipped++ < MOST_PROBLEMS) this.problems.push(error.message);
        }
      }
    } finally {
      if (count > 0) this.sink(Buffer.concat(records), count);
    }
  }
}
