// The waits of a rotated log. None keeps the process alive.
import { performance } from 'node:perf_hooks';
import { LONGEST_TIMEOUT } from './options';

/**
 * A moment `ms` from now, by whichever of two clocks gets there first. The time of day can be set
 * back, and the steady clock stands still while the machine sleeps.
 */
export class Deadline {
  private readonly byDate: number;
  private readonly bySteadyClock: number;
  private lookedAt = NaN;
  private past = false;
  private timer: NodeJS.Timeout | undefined;

  constructor(
    ms: number,
    private readonly onPast: () => void,
  ) {
    this.byDate = Date.now() + ms;
    this.bySteadyClock = performance.now() + ms;
    this.wait();
  }

  /**
   * Checks the deadline in loops that let no timer fire. It runs for each record, so it usually
   * reads only one clock.
   */
  isPast(): boolean {
    const now = Date.now();
    if (now !== this.lookedAt) this.past ||= now >= this.byDate || this.msLeft() <= 0;
    this.lookedAt = now;
    return this.past;
  }

  cancel(): void {
    clearTimeout(this.timer);
  }

  private msLeft(): number {
    return this.bySteadyClock - performance.now();
  }

  private wait(): void {
    const look = (): void => {
      this.lookedAt = NaN;
      if (this.isPast()) this.onPast();
      else this.wait();
    };
    this.timer = setTimeout(look, Math.min(Math.max(this.msLeft(), 1), LONGEST_TIMEOUT)).unref();
  }
}

const LONGEST_PAUSE_MS = 60_000;

/** The pause before the next try of something that has failed so many times in a row. */
export function pauseAfter(failures: number, firstMs: number): number {
  return Math.min(firstMs * 2 ** (failures - 1), LONGEST_PAUSE_MS);
}
