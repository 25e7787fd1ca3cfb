// The one way by which the parts of a query reach the core.
import { core } from '../core/addon';
import type { TaskOptions } from '../core/task-options';
import { steadyNow } from '../core/now';
import type { Bounds } from './collection';
import type { Handle } from './handle';
import { stagePart, type Part, type Parts } from './part';

/** A batch is cut short after this long, so that opening files does not hold the event loop. */
const MOST_STAGING_MS = 2;
/** The most unopened parts in a batch. They hold no resources until the scan opens them. */
const MOST_UNOPENED = 4096;

/** @internal Hands one run of a query the parts of a range, a batch at a time. It must be closed. */
export interface Supply {
  /** The first part's handle. All parts have the same settings, and are closed together. */
  readonly handle: Handle | undefined;
  /** Whether the scan is to report the progress. If not, the supply does. */
  readonly leavesProgress: boolean;
  /** Moves on to the next batch, and returns false if there is none. */
  next(): boolean;
  /** Waits until the core has a batch of slow parts, and resolves to whether there was a batch. */
  arrive?(): Promise<boolean>;
  /** Readies the next batch while a round runs. */
  prepare(): void;
  /** Throws if the rows of the last round cannot be trusted. */
  confirm(): void;
  close(): void;
}

/** @internal */
export interface SupplyOptions extends TaskOptions {
  /** Whether nothing but an abort can end the run early. */
  readonly readsAll: boolean;
  /** Gives the parts in place of the records themselves, so as to leave some out. */
  readonly wanted: Pick<Parts, 'firstPart'>;
  /** If given, only the parts that have any of these ascending positions are needed. */
  readonly picks?: Float64Array | undefined;
}

/** @internal Supplies parts that are available without waiting. */
export class LocalSupply implements Supply {
  handle: Handle | undefined;
  readonly leavesProgress = true;
  /** What is left to stage. It may have to scan the last part, unless that is counted. */
  private rest: () => Bounds | undefined;
  private lastIsCounted = true;
  private staged = 0;
  private opened = 0;
  private passedPicks = 0;
  /**
   * The batch size starts at one part and grows, so that a query that ends early opens few files.
   */
  private batch = 1;
  /** Of the parts that the scan opens: those that are staged, and those that it has. */
  private checks = new Set<() => void>();
  private takenChecks = new Set<() => void>();

  /** `mostOpen` is how many files a batch may hold open. */
  constructor(
    private readonly query: Native.Query,
    bounds: Bounds,
    private readonly options: SupplyOptions,
    private readonly mostOpen: number,
  ) {
    this.rest = () => bounds;
  }

  next(): boolean {
    if (this.staged === 0 && !this.stageOne()) return false;
    this.stageBatch();
    core.takeStagedParts(this.query);
    [this.takenChecks, this.checks] = [this.checks, new Set()];
    this.staged = this.opened = 0;
    this.batch = this.options.readsAll ? MOST_UNOPENED : Math.min(2 * this.batch, MOST_UNOPENED);
    return true;
  }

  prepare(): void {
    if (this.batch > 2) this.stageBatch();
  }

  confirm(): void {
    for (const check of this.takenChecks) check();
  }

  close(): void {}

  private stageOne(): boolean {
    const bounds = this.fromNextPick(this.rest());
    const part = bounds && this.options.wanted.firstPart(bounds);
    if (!part) return false;
    this.lastIsCounted = this.stage(part);
    this.rest = () => part.rest();
    this.staged++;
    return true;
  }

  private fromNextPick(bounds: Bounds | undefined): Bounds | undefined {
    const { picks } = this.options;
    if (!bounds || !picks) return bounds;
    while (picks[this.passedPicks]! < bounds.start) this.passedPicks++;
    const start = picks[this.passedPicks];
    return start === undefined ? undefined : { ...bounds, start };
  }

  private stage(part: Part): boolean {
    // The first part is read here if it is small, and its handle decodes the rows of all.
    if (this.handle && part.unopened) {
      part.unopened.stage(this.query);
      this.checks.add(part.unopened.confirm);
      return true;
    }
    const isCounted = stagePart(this.query, part);
    this.handle ??= part.handle;
    this.opened++;
    return isCounted;
  }

  private stageBatch(): void {
    const until = steadyNow() + MOST_STAGING_MS;
    const hasRoom = (): boolean =>
      this.staged < this.batch && this.opened < this.mostOpen && steadyNow() < until;
    try {
      while (this.lastIsCounted && hasRoom() && this.stageOne());
    } catch {
      // A part that does not open is tried again in its turn, after the rows before it.
    }
  }
}
