/**
 * Tells the first of the writes that come in one tick from the rest. The file transports of loggers
 * start that one on its way at once, so a service that then hangs or is killed still has it.
 */
export class Bursts {
  private open = false;

  constructor(private readonly onEnd?: () => void) {}

  /** Notes a write, and says whether it is the first of its burst. */
  begins(): boolean {
    if (this.open) return false;
    this.open = true;
    process.nextTick(() => {
      this.open = false;
      this.onEnd?.();
    });
    return true;
  }
}
