// The encoded bytes of the keys that objects keep using, and a guess at which key comes next.
import type { ObjectWriters, Places } from './object-writers';
import { Major } from './wire';

/** A key's bytes are copied as up to four doubles. No ASCII byte is high enough to make one a NaN. */
export const KEY_SLOT_BYTES = 32;
const LONGEST_KEY = KEY_SLOT_BYTES - 2;
const CAPACITY = 2048;
const MOST_PREFIXES = 8192;
/** A full cache starts afresh after this many misses, in case the program has moved on to other keys. */
const MISSES_BEFORE_RESET = 64 * CAPACITY;

export class CachedKey {
  /** The key that last followed this one in an object. */
  next: CachedKey = this;
  /** The first key of the object that was last found under this one. */
  inner: CachedKey = this;
  /**
   * The writers for objects under this key. They hold cached keys, so they are dropped with the
   * cache.
   */
  writers: ObjectWriters | undefined;

  constructor(
    readonly text: string | undefined,
    /** 0 for the entry that stands for every key that is not cached. */
    readonly size: number,
    /** The index of its first double in `words`. */
    readonly slot: number,
  ) {}
}

export class KeyCache implements Places {
  readonly words = new Float64Array((CAPACITY * KEY_SLOT_BYTES) / 8);
  readonly uncached = new CachedKey(undefined, 0, 0);
  private readonly keys = new Map<string, CachedKey>();
  private prefixes = 0;
  private misses = 0;

  find(text: string): CachedKey {
    return this.keys.get(text) ?? this.add(text);
  }

  admit(): boolean {
    if (this.prefixes < MOST_PREFIXES) return ++this.prefixes > 0;
    this.misses++;
    return false;
  }

  /** Slots are reused after this, so no encoder may be holding a key. */
  renewIfStale(): void {
    if (this.misses < MISSES_BEFORE_RESET) return;
    this.misses = this.prefixes = 0;
    this.uncached.writers = undefined;
    this.keys.clear();
    this.uncached.next = this.uncached.inner = this.uncached;
  }

  private add(text: string): CachedKey {
    if (this.keys.size === CAPACITY) {
      this.misses++;
      return this.uncached;
    }
    if (text.length > LONGEST_KEY || Buffer.byteLength(text) !== text.length) return this.uncached;

    const start = this.keys.size * KEY_SLOT_BYTES;
    const slot = Buffer.from(this.words.buffer, start, KEY_SLOT_BYTES).fill(0);
    const head = text.length < 24 ? [Major.Text | text.length] : [Major.Text | 24, text.length];
    slot.set(head);
    const key = new CachedKey(text, head.length + slot.write(text, head.length), start / 8);
    this.keys.set(text, key);
    return key;
  }
}
