import { core } from '../core/addon';

/** The most entries that a `Map` holds. Later strings are numbered, and never referred to. */
const MAX_REMEMBERED = 2 ** 24 - 1;

/** The numbering of strings inside one stringref namespace (tag 256), as a reader will repeat it. */
export class StringTable {
  private readonly indexes = new Map<string, number>();
  private next = 0;

  find(text: string): number | undefined {
    return this.indexes.get(text);
  }

  /** Notes a literal of `length` bytes. Byte strings take an index too, but are never referred to. */
  add(length: number, text?: string): void {
    const next = this.next;
    // A string is numbered only if it is at least as long as a reference to it would be.
    if (length < (next < 24 ? 3 : next < 0x100 ? 4 : next < 0x10000 ? 5 : 7)) return;
    if (text !== undefined && this.indexes.size < MAX_REMEMBERED) this.indexes.set(text, next);
    this.next++;
  }

  /** Notes the strings inside an item that was copied in whole. */
  addEncoded(item: Uint8Array): void {
    this.next = core.numberStrings(item, this.next);
  }
}
