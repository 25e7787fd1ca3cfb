/** @internal A binary heap, with the item that `precedes` all others on top. */
export class Heap<T> {
  private readonly items: T[] = [];

  constructor(private readonly precedes: (a: T, b: T) => boolean) {}

  get size(): number {
    return this.items.length;
  }

  get top(): T | undefined {
    return this.items[0];
  }

  push(item: T): void {
    const { items } = this;
    let at = items.length;
    for (let parent; at > 0 && this.precedes(item, items[(parent = (at - 1) >> 1)]!); at = parent)
      items[at] = items[parent]!;
    items[at] = item;
  }

  pop(): void {
    const last = this.items.pop()!;
    if (this.items.length === 0) return;
    this.items[0] = last;
    this.sinkTop();
  }

  clear(): void {
    this.items.length = 0;
  }

  /** Restores the heap's order after the top item's key has grown. */
  sinkTop(): void {
    const { items } = this;
    const top = items[0]!;
    let at = 0;
    for (let child; (child = 2 * at + 1) < items.length; at = child) {
      if (child + 1 < items.length && this.precedes(items[child + 1]!, items[child]!)) child++;
      if (!this.precedes(items[child]!, top)) break;
      items[at] = items[child]!;
    }
    items[at] = top;
  }
}
