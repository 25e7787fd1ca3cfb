import { decodeSettings } from '../../codec/options';
import { loadSettings } from '../../codec/tape-reader';
import { core, register } from '../../core/addon';
import { CborseekError } from '../../core/errors';
import { MOST_PROBLEMS, type Converter, type ItemSink } from './feed';
import { itemsPathOf, lineRulesOf, type JsonOptions } from './options';

/** One chunk can release a long run of zeros that was held back, so records go on in batches. */
const MOST_BATCHED = 65_536;

/** @internal Rewrites another producer's CBOR sequence into records that queries can enter. */
export class CborConverter implements Converter {
  private skipped = 0;
  private readonly problems: string[] = [];
  private readonly items: string | undefined;
  private readonly stream: Native.Stream;

  constructor(
    private readonly options: JsonOptions,
    private readonly sink: ItemSink,
    private readonly file: string,
  ) {
    const { maxDepth, maxItemBytes } = lineRulesOf(options);
    this.items = itemsPathOf(options);
    loadSettings(decodeSettings({ maxDepth, maxItemBytes }));
    this.stream = core.createStream();
    core.watchForHoles(this.stream);
  }

  tally(): Native.Tally {
    return { skipped: this.skipped, problems: this.problems };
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
    const flush = (): void => {
      const [batch, size] = [records.splice(0), count];
      count = 0;
      if (size > 0) this.sink(Buffer.concat(batch), size);
    };
    try {
      for (let more = true; more;) {
        if (records.length === MOST_BATCHED) flush();
        try {
          const bytes = core.rewriteFromStream(this.stream, this.items, this.file);
          if (!bytes) break;
          records.push(new Uint8Array(bytes));
          count += register(Native.Register.A);
        } catch (error) {
          if (!(error instanceof CborseekError)) throw error;
          more = register(Native.Register.B) === 1;
          const isLostEnd =
            error.code === 'ERR_TRUNCATED' && (mayBeCut || core.endedInHole(this.stream));
          if (more ? !this.options.skipInvalid : !isLostEnd) throw error;
          if (this.skipped++ < MOST_PROBLEMS) this.problems.push(error.message);
        }
      }
    } finally {
      flush();
    }
  }
}
