// Input whose format was not named. It is read as JSON, unless it starts as another of ours does.
import { CborseekError, codeOf, settingOf } from '../../core/errors';
import { JsonConverter } from './converter';
import type { InputFacts, ItemSink } from './feed';
import type { InputFormat, JsonOptions } from './options';

interface Signature {
  from: InputFormat;
  name: string;
  /** A test that is stricter than the format itself, so that prose does not match. */
  line: RegExp;
}

const SIGNATURES: Signature[] = [
  { from: 'cri', name: "a container runtime's log", line: /^\d{4}-\S+ std(?:out|err) [PF]\b/ },
  {
    from: 'combined',
    name: 'an access log',
    line: /^[^[]+ \[\d\d\/\w{3}\/\d{4}:[^\]]*\] "/,
  },
  {
    from: 'syslog',
    name: 'syslog',
    line: /^(?:<\d{1,3}>(?:1 |[A-Z][a-z]{2} |\d{4}-)|[A-Z][a-z]{2} [ \d]?\d \d\d:\d\d:\d\d[ .]|\d{4}-\d\d-\d\dT\S+ (?![A-Z]+ )[\w.-]+ [^\s:]+: )/,
  },
  { from: 'logfmt', name: 'logfmt', line: /^[\w.@/-]+=(?:"(?:[^"\\]|\\.)*"|\S*)\s+[\w.@/-]+=/ },
];
const OTLP_REQUEST = /^\s*\{\s*"resourceLogs"\s*:/;
/** Matches a JSON object that is alone on its line or follows a prefix. */
const JSON_OBJECT = /^\s*\{|^\S+ +(?:\| )?(?:\S+Z )?\{"/;

const SAMPLE_LINES = 20;
const SAMPLE_BYTES = 16 * 1024;

/** @internal Converts JSON, and refuses another format with the option that reads it. */
export class UnnamedConverter extends JsonConverter {
  /** The start of the input, until it has been judged. */
  private sample: Buffer | undefined = Buffer.alloc(0);

  constructor(
    private readonly options: JsonOptions,
    sink: ItemSink,
    private readonly input: InputFacts,
  ) {
    super(options, sink, input.name, input.isPipe);
  }

  override push(chunk: Uint8Array): void {
    if (this.sample) {
      const room = SAMPLE_BYTES - this.sample.length;
      this.sample = Buffer.concat([this.sample, chunk.subarray(0, room)]);
      this.refuseOtlp();
      if (chunk.length >= room || this.lines().length > SAMPLE_LINES) this.judge();
    }
    try {
      super.push(chunk);
    } catch (error) {
      if (codeOf(error) === 'ERR_BAD_JSON') this.judge();
      throw error;
    }
  }

  override end(): void {
    this.judge();
    super.end();
  }

  private lines(): string[] {
    const text = new TextDecoder().decode(this.sample);
    return text.split(/[\r\n]+/).filter((line) => line.trim() !== '');
  }

  private refuseOtlp(): void {
    if (this.options.items === undefined && OTLP_REQUEST.test(this.lines().slice(0, 3).join('')))
      this.refuse('otlp', "OpenTelemetry's JSON");
  }

  /** A service may print a line or two that look like logfmt before its JSON. */
  private judge(): void {
    const lines = this.lines().slice(0, SAMPLE_LINES);
    this.sample = undefined;
    if (lines.some((line) => JSON_OBJECT.test(line))) return;
    const entries = lines.filter((line) => !/^\s/.test(line));
    const { keepText, skipInvalid } = this.options;
    for (const { from, name, line } of SIGNATURES) {
      const matches = entries.filter((entry) => line.test(entry));
      const isEnough = keepText || skipInvalid ? 3 * matches.length >= entries.length : true;
      if (matches.length > 0 && isEnough) this.refuse(from, name);
    }
  }

  private refuse(from: InputFormat, name: string): never {
    throw new CborseekError('ERR_UNSUPPORTED', `this looks like ${name}`, {
      file: this.input.name || undefined,
      option: 'from',
      value: from,
      remedy: `${settingOf('from', from)} reads it`,
    });
  }
}
