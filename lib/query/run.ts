import { runTask } from '../core/task';
import type { Progress } from '../core/task-options';
import { core, register, registers } from '../core/addon';
import type { Bounds } from '../sources/collection';
import type { Handle } from '../sources/handle';
import type { Part, Records } from '../read/records';
import { encodeRequest } from './request';
import type { Settings } from './spec';

/** Up to this many groups are sorted on the event loop. */
const FEW_GROUPS = 500;
const TURN_MS = 2;

/** @internal Gives the event loop a turn now and then, which awaiting alone does not. */
export class Pacer {
  private since = performance.now();

  get due(): boolean {
    return performance.now() - this.since > TURN_MS;
  }

  async rest(): Promise<void> {
    await new Promise(setImmediate);
    this.since = performance.now();
  }
}

/** @internal Whether the bounds depend on the number of records. */
export function needsCount({ range: { start = 0, end, reverse }, shard }: Settings): boolean {
  return shard !== undefined || start < 0 || (end === undefined ? reverse === true : end < 0);
}

function boundsOf(records: Records, { range, shard }: Settings): Bounds {
  const bounds = records.bounds(range);
  if (!shard) return bounds;
  const [part, parts] = shard;
  const size = Math.max(0, Math.min(bounds.end, records.end) - bounds.start);
  const edge = (k: number): number =>
    bounds.start + k * Math.floor(size / parts) + Math.min(k, size % parts);
  return { ...bounds, start: edge(part), end: edge(part + 1) };
}

/** @internal One run of a query, over one part of the records after another. It must be closed. */
export class Run {
  /** That of the current part, which stays open until the next. */
  handle: Handle | undefined;
  private readonly native: Native.Query;
  private readonly parts: Iterator<Part>;
  /** The bytes of the parts before this one, and up to its end. */
  private passed = 0;
  private total = 0;

  constructor(
    records: Records,
    private readonly settings: Settings,
    aggregate?: unknown[],
  ) {
    settings.signal?.throwIfAborted();
    this.parts = records.parts(boundsOf(records, settings))[Symbol.iterator]();
    this.native = core.createQuery(encodeRequest(settings, aggregate));
  }

  /** Moves to the next part, if there is one and the limit has not been reached. */
  nextPart(): boolean {
    if (this.state() === Native.QueryState.LimitReached) return false;
    const next = this.parts.next();
    if (next.done) return false;
    const { handle, array, first, start, end } = next.value;
    if (array) array.load();
    else registers[Native.Register.Context] = Native.Context.Log;
    core.startQueryPart(handle.native, this.native, first, start, Math.min(end, 2 ** 53));
    this.handle = handle;
    this.passed = this.total;
    return true;
  }

  get partDone(): boolean {
    return this.state() !== Native.QueryState.Reading;
  }

  /** Throws if the query has been aborted or its records closed. */
  check(): void {
    this.settings.signal?.throwIfAborted();
    this.handle?.requireOpen();
  }

  step(): Native.Rows | undefined {
    this.check();
    return core.stepQuery(this.native);
  }

  /** As `step`, but off the event loop unless the trip would take longer than the work. */
  async stepAsync(): Promise<Native.Rows | undefined> {
    this.check();
    const { signal, onProgress } = this.settings;
    if (!onProgress && core.isQueryPartSmall(this.native)) return core.stepQuery(this.native);
    const rows = await runTask((job) => core.stepQuery(this.native, job), {
      signal,
      onProgress: onProgress && ((progress) => this.report(progress)),
    });
    this.check();
    if (onProgress && this.partDone) onProgress({ bytes: this.total, total: this.total });
    return rows;
  }

  explainPart(): Native.PartPlan {
    return core.explainQueryPart(this.native);
  }

  async groupRows(): Promise<Native.Rows | undefined> {
    core.pollQuery(this.native);
    if (register(Native.Register.B) <= FEW_GROUPS) return core.groupRows(this.native);
    return runTask((job) => core.groupRows(this.native, job), { signal: this.settings.signal });
  }

  close(): void {
    core.closeQuery(this.native);
    this.parts.return?.();
  }

  private report({ bytes, total }: Progress): void {
    this.total = this.passed + total;
    // The end of a step is reported as the end of the file, which it need not be.
    if (bytes < total)
      this.settings.onProgress?.({ bytes: this.passed + bytes, total: this.total });
  }

  private state(): Native.QueryState {
    core.pollQuery(this.native);
    return register(Native.Register.A);
  }
}
