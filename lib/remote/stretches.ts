import type { Range } from './cache';

interface Stretch extends Range {
  readonly isRead: boolean;
}

/** @internal What is left of one file's plan, in the order in which it is scanned. */
export class Stretches {
  /** The remaining stretches in reverse order, so the next one is last. */
  private readonly left: Stretch[] = [];

  constructor(
    planned: Native.PartPlan['stretches'],
    private readonly reverse: boolean,
  ) {
    for (let k = 0; k < planned.length; k += 3)
      this.left.push({ start: planned[k]!, end: planned[k + 1]!, isRead: planned[k + 2] === 1 });
    if (!reverse) this.left.reverse();
  }

  get isDone(): boolean {
    return this.left.length === 0;
  }

  /** Whether the records of the next stretch must be fetched. */
  get isRead(): boolean {
    return this.left.at(-1)!.isRead;
  }

  /** Returns at most `count` records of the next stretch. */
  peek(count: number): Range {
    return this.front(this.left.at(-1)!, count);
  }

  /** Moves past what `peek` gave. */
  pass(passed: Range): void {
    const next = this.left.pop()!;
    const rest = this.reverse ? { ...next, end: passed.start } : { ...next, start: passed.end };
    if (rest.start < rest.end) this.left.push(rest);
  }

  /** The next `count` records that must be fetched. */
  toRead(count: number): Range[] {
    const ranges: Range[] = [];
    for (let k = this.left.length - 1; k >= 0 && count > 0; k--) {
      if (!this.left[k]!.isRead) continue;
      const range = this.front(this.left[k]!, count);
      ranges.push(range);
      count -= range.end - range.start;
    }
    return ranges;
  }

  private front({ start, end }: Range, count: number): Range {
    return this.reverse
      ? { start: Math.max(start, end - count), end }
      : { start, end: Math.min(end, start + count) };
  }
}
