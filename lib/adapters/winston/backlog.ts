import { Encoder } from '../../codec/encoder';
import type { EncodeSettings } from '../../codec/options';
import { Raw } from '../../codec/values';
import type { Writer } from '../../write/writer';

const MOST_BYTES = 16 * 2 ** 20;

/** The lines that a writer could not take, as on a full disk. Past a bound it only counts them. */
export class Backlog {
  private readonly encoder: Encoder;
  private waiting: Raw[] = [];
  private bytes = 0;
  /** How many lines were only counted. */
  dropped = 0;

  constructor(settings: EncodeSettings) {
    this.encoder = new Encoder(settings, 4096);
  }

  /** How many lines are not in the writer. */
  get size(): number {
    return this.waiting.length + this.dropped;
  }

  /**
   * Encodes the record now, since its objects may change. Throws as a writer would if it cannot be
   * encoded.
   */
  write(record: unknown): void {
    if (this.dropped > 0 || this.bytes >= MOST_BYTES) return void this.dropped++;
    try {
      this.encoder.item(record);
      this.bytes += this.encoder.at;
      this.waiting.push(new Raw(new Uint8Array(this.encoder.written())));
    } finally {
      this.encoder.clear();
    }
  }

  /** If the writer throws, the rest stays here. */
  moveTo(writer: Writer): void {
    let taken = 0;
    try {
      for (const line of this.waiting) {
        writer.write(line);
        this.bytes -= line.bytes.length;
        taken++;
      }
    } finally {
      if (taken > 0) this.waiting = this.waiting.slice(taken);
    }
    const { dropped } = this;
    if (dropped === 0) return;
    const message = `${dropped} lines were dropped while the log could not be written`;
    writer.write({ level: 'warn', message, dropped, timestamp: new Date() });
    this.dropped = 0;
  }
}
