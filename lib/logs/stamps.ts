import { statSync } from 'node:fs';

/** A file or a folder that changes twice within its file system's tick may show one time. */
export const COARSEST_TICK_MS = 2000;

/** When each folder of a listing had last changed, which tells cheaply whether the listing still holds. */
export class Stamps {
  private readonly stamps = new Map<string, number | undefined>();
  private readonly takenAt = Date.now();
  private cost = 0;

  /** Comes before the folder is listed. */
  readonly add = (folder: string): void => {
    if (!this.stamps.has(folder)) this.stamps.set(folder, stampOf(folder));
  };

  /** Comes after the last folder has been listed. */
  finish(): void {
    this.cost = Date.now() - this.takenAt;
  }

  /** A system call for each folder. One that changed just before the listing is in doubt. */
  areCurrent(): boolean {
    const rested = Date.now() - this.takenAt > Math.min(100 * this.cost, COARSEST_TICK_MS);
    for (const [folder, stamp] of this.stamps) {
      if (stamp !== stampOf(folder)) return false;
      if (rested && stamp !== undefined && this.takenAt - stamp < COARSEST_TICK_MS) return false;
    }
    return true;
  }
}

function stampOf(folder: string): number | undefined {
  try {
    return statSync(folder).ctimeMs;
  } catch {
    return undefined;
  }
}
