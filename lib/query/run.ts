import { createJob, runTask } from '../core/task';
import type { TaskOptions } from '../core/task-options';
import { core, register } from '../core/addon';
import { CborseekError } from '../core/errors';
import type { Bounds } from '../sources/collection';
import type { Handle } from '../sources/handle';
import { loadPart, partsOf, positionsOf, type Parts } from '../sources/part';
import type { Supply } from '../sources/supply';
import { encodeRequest } from './request';
import { Resumption } from './resumption';
import { NO_LIMIT, type Settings } from './spec';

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
export function needsCount({
  range: { start = 0, end, reverse },
  shard,
  after,
}: Settings): boolean {
  return (
    (shard ?? after) !== undefined || start < 0 || (end === undefined ? reverse === true : end < 0)
  );
}

function boundsOf(records: Parts, { range, shard }: Settings): Bounds {
  const bounds = records.bounds(range);
  if (!shard) return bounds;
  const { start = 0, end = Infinity } = range;
  if ((start < 0 || end < 0 || end > records.end) && records.isGrowing) {
    throw new CborseekError(
      'ERR_INVALID_ARGUMENT',
      'this log is not sealed, so workers could each find another length and leave records out; ' +
        `give every shard the same \`end\`, such as ${records.end}`,
    );
  }
  const [part, parts] = shard;
  const size = Math.max(0, Math.min(bounds.end, records.end) - bounds.start);
  const edge = (k: number): number =>
    bounds.start + k * Math.floor(size / parts) + Math.min(k, size % parts);
  return { ...bounds, start: edge(part), end: edge(part + 1) };
}

/** @internal One run of a query. It must be closed. */
export class Run {
  /** That of the first part. All have the same settings, and are closed together. */
  handle: Handle | undefined;
  readonly bounds: Bounds;
  private readonly job = createJob();
  readonly native: Native.Query;
  private supply: Supply | undefined;
  private awaitsParts = false;
  private readonly isTotal: boolean;

  constructor(
    protected readonly records: Parts,
    protected readonly settings: Settings,
    total?: unknown[],
    private readonly wanted: Pick<Parts, 'firstPart'> = settings.after
      ? new Resumption(records, settings.after)
      : records,
  ) {
    settings.signal?.throwIfAborted();
    this.isTotal = total !== undefined;
    this.bounds = boundsOf(records, settings);
    this.native = core.createQuery(encodeRequest(settings, total), this.job, settings.columnar);
  }

  /** Whether another round is due. It moves on to the next parts if need be. */
  advance(): boolean {
    core.pollQuery(this.native);
    const state: Native.QueryState = register(Native.Register.A);
    if (state !== Native.QueryState.PartsDone) return state === Native.QueryState.Reading;
    this.supply ??= this.supplyOf(this.records, this.bounds);
    this.awaitsParts = this.supply.next();
    this.handle ??= this.supply.handle;
    return this.awaitsParts;
  }

  /** Throws if the query has been aborted or its records closed. */
  check(): void {
    this.settings.signal?.throwIfAborted();
    this.handle?.requireOpen();
  }

  round(): Native.Rows | undefined {
    this.check();
    if (this.supply?.arrive) {
      const reason = 'this log is read only by calls that wait, such as `for await`';
      throw new CborseekError('ERR_UNSUPPORTED', reason);
    }
    return this.confirming(() => core.runRound(this.native));
  }

  /** As `round`, but on the pool unless the trip would take longer than the work. */
  async roundAsync(): Promise<Native.Rows | undefined> {
    this.check();
    const { supply, settings } = this;
    if (this.awaitsParts && supply?.arrive) {
      this.awaitsParts = false;
      if (!(await supply.arrive())) return undefined;
      this.handle ??= supply.handle;
    }
    const onProgress = supply?.leavesProgress ? settings.onProgress : undefined;
    if (!onProgress && core.isQuerySmall(this.native))
      return this.confirming(() => core.runRound(this.native));
    const start = (): Promise<Native.Rows | undefined> => {
      const round = core.startRound(this.native);
      supply?.prepare();
      return round;
    };
    // The end of a round is reported as the end of the parts, which it need not be.
    const during: TaskOptions['onProgress'] =
      onProgress && ((progress) => progress.bytes < progress.total && onProgress(progress));
    const rows = await runTask(
      start,
      { signal: settings.signal, onProgress: during },
      this.handle,
      this.job,
    ).finally(() => {
      this.check();
      supply?.confirm();
    });
    if (onProgress) this.reportIfDone(onProgress);
    return rows;
  }

  /** Reads a range to its end, for an output that has no rows until `finish`. */
  async readAll(bounds: Bounds): Promise<void> {
    const pacer = new Pacer();
    this.supply?.close();
    this.supply = this.supplyOf(this.records, bounds);
    while (this.advance()) {
      await this.roundAsync();
      if (pacer.due) await pacer.rest();
    }
  }

  /** After `finish`: whether that gave nothing, since the same records must be read again. */
  get wantsAnotherPass(): boolean {
    return core.wantsAnotherPass(this.native);
  }

  /** The rows that come only after the last round. */
  async finish(): Promise<Native.Rows | undefined> {
    core.pollQuery(this.native);
    if (register(Native.Register.B) <= FEW_GROUPS) return core.finishQuery(this.native);
    const { signal } = this.settings;
    return runTask((job) => core.finishQuery(this.native, job), { signal }, this.handle);
  }

  /** In place of any round. */
  explain(): Native.PartPlan[] {
    return Array.from(partsOf(this.wanted, this.bounds), (part) =>
      core.explainPart(loadPart(part), this.native, ...positionsOf(part)),
    );
  }

  supplyOf<S>(records: { supply(...of: Parameters<Parts['supply']>): S }, bounds = this.bounds): S {
    const { signal, onProgress, limit } = this.settings;
    const readsAll = this.isTotal && limit === NO_LIMIT;
    return records.supply(this.native, bounds, {
      signal,
      onProgress,
      readsAll,
      wanted: this.wanted,
    });
  }

  close(): void {
    this.supply?.close();
    core.closeQuery(this.native);
  }

  /** If the log has been replaced, that is the cause of any other failure too. */
  private confirming<T>(round: () => T): T {
    try {
      return round();
    } finally {
      this.supply?.confirm();
    }
  }

  private reportIfDone(onProgress: NonNullable<TaskOptions['onProgress']>): void {
    core.pollQuery(this.native);
    if (register(Native.Register.A) === Native.QueryState.Reading) return;
    core.pollJob(this.job);
    const total = register(Native.Register.B);
    onProgress({ bytes: total, total });
  }
}

/** @internal */
export function bytesOfRow({ bytes, ends }: Native.Rows, index: number): Uint8Array {
  return bytes.subarray(index === 0 ? 0 : ends[index - 1], ends[index]);
}
