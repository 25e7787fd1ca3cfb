import { setImmediate } from 'node:timers/promises';

/**
 * Lets concurrent callers share one sync, which starts after their requests. One sync runs at a
 * time.
 */
export class SharedSync {
  private next: Promise<void> | undefined;
  private last: Promise<unknown> = Promise.resolve();

  constructor(private readonly sync: () => Promise<void>) {}

  request(): Promise<void> {
    if (!this.next) {
      this.next = this.runAfter(this.last);
      this.last = this.next.catch(() => {});
    }
    return this.next;
  }

  private async runAfter(earlier: Promise<unknown>): Promise<void> {
    await earlier;
    // Wait a turn, so that callers released by the previous sync can add their next records to this
    // one.
    await setImmediate();
    this.next = undefined;
    await this.sync();
  }
}
