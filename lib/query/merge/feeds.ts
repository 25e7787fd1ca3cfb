import { compare, type Feed, type Moment } from './feed';
import { Heap } from './heap';

/** @internal The feeds of a merge, by how far behind each is. Each call takes logarithmic time. */
export class Feeds {
  private readonly reading = new Heap<Feed>((a, b) => compare(a.horizon, b.horizon) < 0);
  /** The horizons at which feeds went idle. Those of feeds that have woken are dropped when they come up. */
  private readonly quiet = new Heap<Moment>((a, b) => compare(a, b) < 0);
  private readonly idle = new Map<Feed, Moment>();
  private onWake: (() => void) | undefined;

  constructor(private readonly all: readonly Feed[]) {
    for (const feed of all) {
      this.reading.push(feed);
      feed.onWake = () => {
        if (this.idle.delete(feed)) this.place(feed);
        this.onWake?.();
      };
    }
  }

  /**
   * Returns the feed furthest behind, among those that are not idle and could yield a row before
   * `moment`.
   */
  furthestBehind(moment: Moment | undefined): Feed | undefined {
    const { top } = this.reading;
    return top && (!moment || compare(top.horizon, moment) < 0) ? top : undefined;
  }

  /** Must be called after each row is taken from the feed that is furthest behind. */
  noteProgress(): void {
    this.reading.sinkTop();
  }

  /** Refills the feed that is furthest behind. */
  async refill(): Promise<void> {
    const feed = this.reading.top!;
    this.reading.pop();
    await feed.refill();
    this.place(feed);
  }

  isAnyQuietBefore(moment: Moment): boolean {
    const { quiet, idle, all } = this;
    while (quiet.top && idle.get(all[quiet.top.source]!) !== quiet.top) quiet.pop();
    return quiet.top !== undefined && compare(quiet.top, moment) < 0;
  }

  /** Waits for `ms`, or until an idle feed has more rows. Resolves to false if no feed is idle. */
  async wake(ms: number): Promise<boolean> {
    if (this.idle.size === 0) return false;
    let timer: NodeJS.Timeout | undefined;
    await new Promise<void>((resolve) => {
      this.onWake = resolve;
      if (ms !== Infinity) timer = setTimeout(resolve, ms);
    });
    clearTimeout(timer);
    return true;
  }

  async close(): Promise<void> {
    await Promise.all(this.all.map((feed) => feed.close()));
  }

  private place(feed: Feed): void {
    if (feed.state === 'reading') this.reading.push(feed);
    if (feed.state !== 'idle') return;
    // Behind a feed that stays quiet, the others' old horizons would never come up.
    if (this.quiet.size > 2 * this.all.length) {
      this.quiet.clear();
      for (const horizon of this.idle.values()) this.quiet.push(horizon);
    }
    const horizon = { ...feed.horizon };
    this.idle.set(feed, horizon);
    this.quiet.push(horizon);
  }
}
