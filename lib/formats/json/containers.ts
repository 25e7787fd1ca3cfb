// The logs that container runtimes keep: Docker's json-file, and the CRI's, which Kubernetes has.
import { isUtf8 } from 'node:buffer';
import { decode } from '../../codec/decode';
import { Encoder } from '../../codec/encoder';
import { encodeSettings } from '../../codec/options';
import { isPlainObject } from '../../codec/shapes';
import { Major } from '../../codec/wire';
import { CborseekError } from '../../core/errors';
import { DEFAULT_ITEM_BYTES, JsonConverter, type JsonOptions } from './converter';
import { MOST_PROBLEMS, type Converter, type ItemSink } from './feed';

/** One line of the runtime's. Long output is split over several, of which the last `ends` it. */
interface Piece {
  envelope: { time: string; stream: string; attrs?: unknown };
  content: Buffer;
  ends: boolean;
}

const [LF, CR] = [0x0a, 0x0d];
const BYTE_ORDER_MARK = Buffer.from('\ufeff');
const NEWLINE = Buffer.of(LF);
const CRI_PREFIX = /^(\d{4}-\S+) (stdout|stderr) ([PF])(?::\S*)?(?: |$)/;

const withoutLast = (bytes: Buffer, byte: number): Buffer =>
  bytes.at(-1) === byte ? bytes.subarray(0, -1) : bytes;

function dockerPiece(line: Buffer): Piece | undefined {
  let entry: unknown;
  try {
    entry = isUtf8(line) && JSON.parse(line.toString());
  } catch {
    return undefined;
  }
  const { log, time, stream, ...rest } = isPlainObject(entry) ? entry : {};
  if (typeof log !== 'string' || typeof time !== 'string' || typeof stream !== 'string')
    return undefined;
  const content = Buffer.from(log);
  const ends = content.at(-1) === LF;
  return {
    envelope: { time, stream, ...rest },
    content: ends ? withoutLast(content.subarray(0, -1), CR) : content,
    ends,
  };
}

function criPiece(line: Buffer): Piece | undefined {
  const [prefix, time = '', stream = '', tag] =
    CRI_PREFIX.exec(line.toString('latin1', 0, 256)) ?? [];
  if (prefix === undefined) return undefined;
  return { envelope: { time, stream }, content: line.subarray(prefix.length), ends: tag === 'F' };
}

/** @internal Joins split lines, and unwraps a message that is a JSON object. */
export class ContainerConverter implements Converter {
  skipped = 0;
  keptAsText: number | undefined;
  readonly problems: string[] = [];

  private readonly mostBytes: number;
  private readonly json: JsonConverter;
  private readonly encoder = new Encoder(encodeSettings(), 1 << 16);
  private count = 0;
  private lineNumber = 0;
  /** The line that has not ended, and for each stream the message that has not. */
  private line: Uint8Array[] = [];
  private lineBytes = 0;
  private readonly open = new Map<string, { pieces: Piece[]; bytes: number }>();
  /** What `json` made of the last message. */
  private converted: Uint8Array | undefined;

  constructor(
    private readonly options: JsonOptions,
    private readonly sink: ItemSink,
    private readonly file: string,
    private readonly isLive: boolean,
  ) {
    const { maxDepth, maxItemBytes = DEFAULT_ITEM_BYTES } = options;
    this.mostBytes = maxItemBytes;
    this.keptAsText = options.keepText ? 0 : undefined;
    this.json = new JsonConverter(
      { from: 'ndjson', skipInvalid: true, maxDepth, maxItemBytes },
      (items, count) => {
        this.converted = count === 1 ? items : undefined;
      },
    );
  }

  push(chunk: Uint8Array): void {
    this.deliverAfter(() => {
      for (let end; (end = chunk.indexOf(LF)) >= 0; chunk = chunk.subarray(end + 1)) {
        this.line.push(chunk.subarray(0, end));
        this.endLine();
      }
      this.line.push(Buffer.from(chunk));
      this.requireFit((this.lineBytes += chunk.length));
    });
  }

  end(): void {
    // A message may hold a CR, so that ends lines only where the input has no LF at all.
    if (this.lineNumber === 0) {
      this.lineBytes = 0;
      this.push(Buffer.concat(this.line.splice(0)).map((byte) => (byte === CR ? LF : byte)));
    }
    this.deliverAfter(() => {
      this.endLine();
      for (const { pieces } of this.open.values()) this.writeMessage(pieces);
    });
  }

  cut(): void {
    if (this.lineBytes > 0)
      this.pass(Buffer.concat(this.line.splice(0)), 'the input was stopped inside a line');
    this.end();
  }

  private endLine(): void {
    let line = withoutLast(Buffer.concat(this.line.splice(0)), CR);
    this.lineNumber++;
    this.lineBytes = 0;
    if (line.subarray(0, 3).equals(BYTE_ORDER_MARK)) line = line.subarray(3);
    // A crash leaves zeros, and what is written after the restart follows them on their line.
    const afterZeros = line.lastIndexOf(0) + 1;
    const parse = this.options.from === 'docker' ? dockerPiece : criPiece;
    let piece = parse(line);
    if (!piece && afterZeros > 0 && (piece = parse(line.subarray(afterZeros))))
      this.refuse(line.subarray(0, afterZeros));
    if (!piece)
      return line.every((byte) => byte === 0x20 || byte === 0x09) ? undefined : this.refuse(line);

    const { stream } = piece.envelope;
    const message = this.open.get(stream) ?? { pieces: [], bytes: 0 };
    message.pieces.push(piece);
    this.requireFit((message.bytes += piece.content.length));
    if (!piece.ends) return void this.open.set(stream, message);
    this.open.delete(stream);
    this.writeMessage(message.pieces);
  }

  private writeMessage(pieces: Piece[]): void {
    const { envelope } = pieces[0]!;
    const content = Buffer.concat(pieces.map((piece) => piece.content));
    const object = this.objectIn(content);
    if (!object) return this.write({ ...envelope, ...asText(content) });

    // The message's own fields keep their names and their bytes.
    const own = decode<object>(object, { maxDepth: this.options.maxDepth });
    const { encoder } = this;
    encoder.head(Major.Map, Object.keys(own).length + Object.keys(envelope).length);
    for (const [key, value] of Object.entries(envelope)) {
      let name = key;
      while (Object.hasOwn(own, name) || (name !== key && Object.hasOwn(envelope, name)))
        name = `container_${name}`;
      encoder.text(name);
      encoder.item(value);
    }
    const width = object[0]! & 31;
    encoder.append(object.subarray(width < 24 ? 1 : 1 + 2 ** (width - 24)));
    this.count++;
  }

  private objectIn(content: Buffer): Uint8Array | undefined {
    this.converted = undefined;
    const start = content.findIndex((byte) => byte !== 0x20 && byte !== 0x09);
    const isOneLine = ![LF, CR, 0].some((byte) => content.includes(byte));
    if (content[start] === 0x7b && isOneLine)
      this.json.push(Buffer.concat([content.subarray(start), NEWLINE]));
    return this.converted;
  }

  private write(record: object): void {
    this.encoder.item(record);
    this.count++;
  }

  private refuse(line: Buffer): void {
    const form =
      this.options.from === 'docker' ? '{"log":…,"stream":…,"time":…}' : 'TIME STREAM F|P MESSAGE';
    const reason = `line ${this.lineNumber} is not of the form ${form}`;
    if (this.options.skipInvalid || this.options.keepText) return this.pass(line, reason);
    throw new CborseekError('ERR_BAD_JSON', reason, { file: this.file || undefined });
  }

  private pass(line: Buffer, problem: string): void {
    if (this.keptAsText !== undefined) {
      this.keptAsText++;
      this.write({ ...(this.isLive && { time: new Date().toISOString() }), ...asText(line) });
    } else if (this.skipped++ < MOST_PROBLEMS) {
      this.problems.push(problem);
    }
  }

  private requireFit(bytes: number): void {
    if (bytes <= this.mostBytes) return;
    const reason = `line ${this.lineNumber + 1}: the record's size exceeds the limit of ${this.mostBytes} (maxItemBytes)`;
    throw new CborseekError('ERR_LIMIT', reason, {
      file: this.file || undefined,
      option: 'maxItemBytes',
    });
  }

  private deliverAfter(convert: () => void): void {
    try {
      convert();
    } finally {
      const [items, count] = [Buffer.from(this.encoder.written()), this.count];
      this.encoder.clear();
      this.count = 0;
      if (count > 0) this.sink(items, count);
    }
  }
}

function asText(bytes: Buffer): object {
  return isUtf8(bytes) ? { text: bytes.toString() } : { text: bytes.toString(), bytes };
}
