import { setImmediate } from 'node:timers/promises';

/** Gives all who ask meanwhile one sync, which starts after they have asked. One runs at a time. */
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
    // Those whom the earlier sync has just released get their next records into this one.
    await setImmediate();
    this.next = undefined;
    await this.sync();
  }
}
