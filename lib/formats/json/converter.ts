import { decodeSettings } from '../../codec/options';
import { flag, invalidArgument, oneOf } from '../../core/arguments';
import { CborseekError } from '../../core/errors';
import { core, register } from '../../core/addon';
import type { Converter, ItemSink } from './feed';

/** @internal A number can take over twice the room in CBOR, and one encoded value is at most 2 GiB. */
export const DEFAULT_ITEM_BYTES = 512 * 2 ** 20;

/** In such a file a lone array is one record. */
const NAMED_AS_LINES = /\.(?:ndjson|jsonl)(?:\.gz|\.zst)?$/i;

/** How the input is read. */
export interface JsonOptions {
  /**
   * `'json'`, the default, takes the elements of an array that is the only value, and otherwise each
   * value. With `'ndjson'` every line is a record, even a lone array, and no value spans lines. `'docker'`
   * and `'cri'` read a container runtime's log, and `'cbor'` another producer's CBOR sequence.
   */
  from?: 'json' | 'ndjson' | 'docker' | 'cri' | 'cbor' | undefined;
  /** The path of the array whose elements are the records, in each top-level value. */
  items?: string | undefined;
  /** Stores the input, which must be one value, as a document in place of a log. */
  document?: boolean | undefined;
  /** Goes on after a bad line, and counts it. */
  skipInvalid?: boolean | undefined;
  /** Stores a bad line in its place, as the record `{ text }`, or from a pipe as `{ time, text }`. It prevails over `skipInvalid`. */
  keepText?: boolean | undefined;
  /** Levels of arrays and objects in a record. 1,024 by default, and at most 2,048. */
  maxDepth?: number | undefined;
  /** Bytes of JSON text in a record or a document. 512 MiB by default. */
  maxItemBytes?: number | undefined;
}

/** @internal Converts JSON text to CBOR items as its chunks come. An error ends its use. */
export class JsonConverter implements Converter {
  private badLines = 0;
  private readonly native: Native.JsonConverter;

  /** `file` names the input in errors. If it `isLive`, a line that is kept as text gets the present time. */
  constructor(
    options: JsonOptions,
    private readonly sink: ItemSink,
    file = '',
    isLive = false,
  ) {
    this.native = core.createJsonConverter({ ...jsonRequest(options, file), isLive }, file);
  }

  get skipped(): number {
    return core.keepsJsonText(this.native) ? 0 : this.badLines;
  }

  get keptAsText(): number | undefined {
    return core.keepsJsonText(this.native) ? this.badLines : undefined;
  }

  get problems(): string[] {
    return core.listJsonProblems(this.native);
  }

  push(chunk: Uint8Array): void {
    this.deliverAfter(() => core.pushJson(this.native, chunk));
  }

  end(): void {
    this.deliverAfter(() => core.endJson(this.native));
  }

  cut(): void {
    this.deliverAfter(() => core.cutJson(this.native));
  }

  private deliverAfter(convert: () => void): void {
    try {
      convert();
    } finally {
      const items = core.takeJsonItems(this.native);
      this.badLines = register(Native.Register.B);
      if (items) this.sink(new Uint8Array(items), register(Native.Register.A));
    }
  }
}

function jsonRequest(options: JsonOptions, file: string): Omit<Native.JsonRequest, 'isLive'> {
  const { items, maxItemBytes = DEFAULT_ITEM_BYTES } = options;
  if (items !== undefined && typeof items !== 'string')
    throw invalidArgument('items', "a path such as '/features'", items);
  const limits = decodeSettings({ maxDepth: options.maxDepth, maxItemBytes });
  const layouts: Native.JsonLayout[] = [];
  if (oneOf('from', options.from ?? 'json', ['json', 'ndjson']) === 'ndjson')
    layouts.push(Native.JsonLayout.Lines);
  if (items !== undefined) layouts.push(Native.JsonLayout.Items);
  if (flag('document', options.document)) layouts.push(Native.JsonLayout.Document);
  if (layouts.length > 1) {
    throw new CborseekError(
      'ERR_INVALID_ARGUMENT',
      'ndjson, items and document each say what the records are, so give only one',
    );
  }
  return {
    layout:
      layouts[0] ??
      (NAMED_AS_LINES.test(file) ? Native.JsonLayout.Values : Native.JsonLayout.Detect),
    items: items ?? '',
    badLines: badLinesOf(options),
    maxDepth: limits.maxDepth,
    maxItemBytes: limits.maxItemBytes,
  };
}

function badLinesOf({ skipInvalid, keepText, items, document }: JsonOptions): Native.JsonBadLines {
  const skips = flag('skipInvalid', skipInvalid);
  if (!flag('keepText', keepText))
    return skips ? Native.JsonBadLines.Skip : Native.JsonBadLines.Refuse;
  if (items === undefined && !document) return Native.JsonBadLines.KeepAsText;
  throw new CborseekError(
    'ERR_INVALID_ARGUMENT',
    'text is kept between records, so not with items or a document',
  );
}
