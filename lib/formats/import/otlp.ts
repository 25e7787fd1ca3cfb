// OpenTelemetry's logs, in the JSON encoding of its protocol: one export request after another.
import { Encoder } from '../../codec/encoder';
import { encodeSettings } from '../../codec/options';
import { isPlainObject } from '../../codec/shapes';
import { decodeSequence } from '../../codec/streams';
import { CborseekError } from '../../core/errors';
import { JsonConverter } from './converter';
import { MOST_PROBLEMS, type Converter, type InputFacts, type ItemSink } from './feed';
import type { JsonOptions } from './options';

type Fields = Map<string, unknown>;
type Message = Record<string, unknown>;

const DEFAULT_REQUEST_BYTES = 64 * 2 ** 20;
/** Each record repeats its resource, so one request can give far more than its own size. */
const BATCH_BYTES = 2 ** 20;
const INTEGER = /^-?\d{1,20}$/;
const DOUBLE = /^(?:NaN|-?Infinity|-?\d+(?:\.\d+)?(?:[eE][+-]?\d+)?)$/;

/** Protobuf leaves out a field that has its default value, so any part of a message may be absent. */
const messageOf = (value: unknown): Message => (isPlainObject(value) ? value : {});
const listOf = (value: unknown): Message[] => (Array.isArray(value) ? value.map(messageOf) : []);

/** 64-bit integers are written as text, though some exporters write numbers. */
function integerOf(value: unknown): bigint | undefined {
  return INTEGER.test(String(value)) ? BigInt(String(value)) : undefined;
}

/** An `AnyValue` as a plain value. One of an unknown form stays as it is. */
function plain(wrapped: unknown): unknown {
  const [kind, value] = Object.entries(messageOf(wrapped))[0] ?? [];
  switch (kind) {
    case undefined:
      return isPlainObject(wrapped) ? null : (wrapped ?? null);
    case 'stringValue':
    case 'boolValue':
      return value;
    case 'intValue':
      return integerOf(value) ?? value;
    case 'doubleValue':
      return typeof value === 'string' && DOUBLE.test(value) ? Number(value) : value;
    case 'bytesValue':
      return typeof value === 'string' ? Buffer.from(value, 'base64') : value;
    case 'arrayValue':
      return listOf(messageOf(value).values).map(plain);
    case 'kvlistValue':
      return Object.fromEntries(attributesOf(messageOf(value).values));
    default:
      return wrapped;
  }
}

function attributesOf(list: unknown): Fields {
  return new Map(listOf(list).map(({ key = '', value }) => [String(key), plain(value)]));
}

/** RFC 3339 text keeps every digit. A time of 0 is unknown. */
function timeOf(nanos: unknown): string | undefined {
  const count = integerOf(nanos);
  if (!count || count < 0n) return undefined;
  const finer = String(count % 1_000_000n)
    .padStart(6, '0')
    .replace(/(?:000)+$/, '');
  return new Date(Number(count / 1_000_000n)).toISOString().replace('Z', `${finer}Z`);
}

/** A field whose name is taken gets `prefix` before it. */
function addAll(record: Fields, fields: Fields, prefix: string): void {
  for (const [key, value] of fields) {
    let name = key;
    while (record.has(name)) name = prefix + name;
    record.set(name, value);
  }
}

function recordOf(entry: Message, scope: Message, resource: Fields): object {
  const { timeUnixNano, observedTimeUnixNano, severityText, body, attributes, ...rest } = entry;
  const [time, observed] = [timeOf(timeUnixNano), timeOf(observedTimeUnixNano)];
  const content = plain(body);
  const own = {
    time: time ?? observed,
    level: severityText,
    [typeof content === 'string' ? 'msg' : 'body']: content,
    ...rest,
    observedTime: time === observed ? undefined : time && observed,
    scope: scope.name,
    scopeVersion: scope.version,
  };
  const isDefault = (value: unknown): boolean =>
    value === undefined || value === null || value === '' || value === 0;
  const record = new Map(
    Object.entries(own).filter(([name, value]) =>
      name === 'body' ? value !== null : !isDefault(value),
    ),
  );
  addAll(record, attributesOf(attributes), 'attribute_');
  addAll(record, attributesOf(scope.attributes), 'scope_');
  addAll(record, resource, 'resource_');
  return Object.fromEntries(record);
}

function* recordsIn(request: Message): Generator<object, void> {
  for (const { resource, scopeLogs } of listOf(request.resourceLogs)) {
    const shared = attributesOf(messageOf(resource).attributes);
    for (const { scope, logRecords } of listOf(scopeLogs))
      for (const entry of listOf(logRecords)) yield recordOf(entry, messageOf(scope), shared);
  }
}

/** @internal Gives one record for each log record, with its attributes and its resource's as plain fields. */
export class OtlpConverter implements Converter {
  private readonly json: JsonConverter;
  private readonly encoder = new Encoder(encodeSettings(), 1 << 16);
  private count = 0;
  private requests = 0;
  private readonly strays = { count: 0, problems: [] as string[] };

  constructor(
    private readonly options: JsonOptions,
    private readonly sink: ItemSink,
    private readonly input: InputFacts,
  ) {
    const { maxItemBytes = DEFAULT_REQUEST_BYTES } = options;
    const take = (items: Uint8Array): void => this.take(items);
    this.json = new JsonConverter({ ...options, maxItemBytes }, take, input.name, input.isPipe);
  }

  tally(): Native.Tally {
    const { skipped, problems, ...rest } = this.json.tally();
    const { strays } = this;
    return {
      ...rest,
      skipped: skipped + strays.count,
      problems: [...problems, ...strays.problems],
    };
  }

  push(chunk: Uint8Array): void {
    this.json.push(chunk);
  }

  end(): void {
    this.json.end();
  }

  cut(): void {
    this.json.cut();
  }

  private take(items: Uint8Array): void {
    try {
      for (const value of decodeSequence(items, { maxDepth: this.options.maxDepth })) {
        this.requests++;
        const isRequest =
          isPlainObject(value) &&
          (Array.isArray(value.resourceLogs) || Object.keys(value).length === 0);
        if (isRequest) for (const record of recordsIn(value)) this.write(record);
        else this.takeStray(value);
      }
    } finally {
      this.flush();
    }
  }

  private takeStray(value: unknown): void {
    if (this.options.keepText) return this.write(value);
    const reason = `value ${this.requests} has no array \`resourceLogs\`, so it holds no OpenTelemetry logs`;
    if (!this.options.skipInvalid)
      throw new CborseekError('ERR_BAD_JSON', reason, { file: this.input.name || undefined });
    if (this.strays.count++ < MOST_PROBLEMS) this.strays.problems.push(reason);
  }

  private write(record: unknown): void {
    this.encoder.item(record);
    this.count++;
    if (this.encoder.written().length >= BATCH_BYTES) this.flush();
  }

  private flush(): void {
    const [items, count] = [Buffer.from(this.encoder.written()), this.count];
    this.encoder.clear();
    this.count = 0;
    if (count > 0) this.sink(items, count);
  }
}
