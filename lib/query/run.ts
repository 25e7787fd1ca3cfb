import { decode } from '../codec/decode';
import { core, register } from '../core/addon';
import { CborseekError } from '../core/errors';
import { createJob, runTask } from '../core/task';
import type { TaskOptions } from '../core/task-options';
import type { Bounds } from '../sources/collection';
import type { Handle } from '../sources/handle';
import { loadPart, partsOf, positionsOf, type Parts } from '../sources/part';
import type { Supply } from '../sources/supply';
import { encodeRequest, streams, type Report } from './request';
import { Resumption } from './resumption';
import { NO_LIMIT, type Settings } from './spec';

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
      'this log is not sealed, so workers could each find another length and leave records out',
      { option: 'end', remedy: `give every shard the same \`end\`, such as ${records.end}` },
    );
  }
  const [part, parts] = shard;
  const size = Math.max(0, Math.min(bounds.end, records.end) - bounds.start);
  const edge = (k: number): number =>
    bounds.start + k * Math.floor(size / parts) + Math.min(k, size % parts);
  return { ...bounds, start: edge(part), end: edge(part + 1) };
}

/** @internal One run of a query, which gives the core the parts of each pass over the records. It must be closed. */
export class Run {
  /** The handle of the first part. All parts have the same settings, and are closed together. */
  handle: Handle | undefined;
  readonly bounds: Bounds;
  private readonly job = createJob();
  readonly native: Native.Query;
  /** What is left of this pass, and the only records that it needs. */
  private stretches: Bounds[] | undefined;
  private picks: Float64Array | undefined;
  private supply: Supply | undefined;
  private awaitsParts = false;
  private hasReadAll = false;

  constructor(
    private readonly records: Parts,
    private readonly settings: Settings,
    private readonly wanted: Pick<Parts, 'firstPart'> = settings.after
      ? new Resumption(records, settings)
      : records,
  ) {
    settings.signal?.throwIfAborted();
    this.bounds = boundsOf(records, settings);
    this.native = core.createQuery(encodeRequest(settings), this.job);
  }

  /** Whether another round is due. It moves on to the next parts if need be. */
  advance(): boolean {
    for (;;) {
      const { state } = this;
      if (state === Native.QueryState.Ready) return true;
      if (state === Native.QueryState.Done) return false;
      if (state === Native.QueryState.WantsPass) this.startPass();
      if (this.nextParts()) return true;
      this.hasReadAll = true;
      core.endPass(this.native);
    }
  }

  /** Throws if the query has been aborted or its records closed. */
  check(): void {
    this.settings.signal?.throwIfAborted();
    this.handle?.requireOpen();
  }

  round(): void {
    this.check();
    if (this.supply?.arrive) {
      const reason = 'this log is read only by calls that wait, such as `for await`';
      throw new CborseekError('ERR_UNSUPPORTED', reason);
    }
    this.roundHere();
  }

  /** Runs a round on the thread pool, unless handing it over would take longer than the work. */
  async roundAsync(): Promise<void> {
    this.check();
    const { supply, settings } = this;
    if (this.awaitsParts && supply?.arrive) {
      this.awaitsParts = false;
      if (!(await supply.arrive())) return;
      this.handle ??= supply.handle;
    }
    const onProgress = supply?.leavesProgress && !this.picks ? settings.onProgress : undefined;
    if (!onProgress && core.isQuerySmall(this.native)) return this.roundHere();
    const start = (): Promise<void> => {
      const round = core.startRound(this.native, this.job);
      supply?.prepare();
      return round;
    };
    // The end of a round is reported as the end of the parts, which it need not be.
    const during: TaskOptions['onProgress'] =
      onProgress && ((progress) => progress.bytes < progress.total && onProgress(progress));
    await runTask(
      start,
      { signal: settings.signal, onProgress: during },
      this.handle,
      this.job,
    ).finally(() => {
      this.check();
      supply?.confirm();
    });
    if (onProgress) this.reportIfDone(onProgress);
  }

  /** Yields the plan of each part, instead of running any round. */
  *plans(): Generator<Native.PartPlan, void> {
    for (const part of partsOf(this.wanted, this.bounds))
      yield core.explainPart(loadPart(part), this.native, ...positionsOf(part));
  }

  supplyOf<S>(records: { supply(...of: Parameters<Parts['supply']>): S }, bounds = this.bounds): S {
    const { picks, settings } = this;
    const { signal, onProgress, limit, order, latestBy, output } = settings;
    return records.supply(this.native, bounds, {
      signal,
      onProgress: picks ? undefined : onProgress,
      readsAll:
        order.length > 0 || latestBy !== undefined || (!streams(output) && limit === NO_LIMIT),
      wanted: picks ? this.records : this.wanted,
      picks,
    });
  }

  /** Stops any round at its next step. */
  cancel(): void {
    this.supply?.close();
    core.cancelJob(this.job);
  }

  /** Frees the run. No round may be in progress. */
  close(): void {
    const { records, settings } = this;
    try {
      if (!settings.onReport && !settings.watcher) return;
      const report = decode<Report>(new Uint8Array(core.reportOfQuery(this.native)));
      settings.watcher?.note(records, settings, report, this.hasReadAll);
      settings.onReport?.(report);
    } finally {
      this.supply?.close();
      core.closeQuery(this.native);
    }
  }

  private get state(): Native.QueryState {
    core.pollQuery(this.native);
    return register(Native.Register.A);
  }

  private startPass(): void {
    const picks = (this.picks = core.startPass(this.native));
    this.stretches = picks && [{ start: picks[0]!, end: picks.at(-1)! + 1, reverse: false }];
    this.supply?.close();
    this.supply = undefined;
  }

  /** Returns false at the end of the pass. */
  private nextParts(): boolean {
    const { bounds, settings } = this;
    this.stretches ??= [...(settings.stretchesOf?.(bounds) ?? [bounds])];
    while (!(this.awaitsParts = this.supply?.next() ?? false)) {
      const stretch = this.stretches.shift();
      this.supply?.close();
      this.supply = stretch && this.supplyOf(this.records, stretch);
      if (!stretch) return false;
    }
    this.handle ??= this.supply!.handle;
    return true;
  }

  /** If the log has been replaced, that is the cause of any other failure too. */
  private roundHere(): void {
    try {
      core.runRound(this.native);
    } finally {
      this.supply?.confirm();
    }
  }

  private reportIfDone(onProgress: NonNullable<TaskOptions['onProgress']>): void {
    if (this.state === Native.QueryState.Ready) return;
    core.pollJob(this.job);
    const total = register(Native.Register.B);
    onProgress({ bytes: total, total });
  }
}
