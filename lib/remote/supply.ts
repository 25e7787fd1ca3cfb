// Plans a query on one remote file after another, and fetches what it must read ahead of the scan.
import { core } from '../core/addon';
import type { Bounds } from '../sources/collection';
import type { Handle } from '../sources/handle';
import { loadPart, stagePart, type Part } from '../sources/part';
import type { Supply, SupplyOptions } from '../sources/supply';
import { joined, type CachedFile, type Range } from './cache';
import { isIndexDamage } from './member';
import type { RemoteRecords } from './records';
import { Stretches } from './stretches';
import { Task } from './task';

/** Where a query may end early, loads start small and few, and double. */
const [FIRST_BYTES, MOST_BYTES] = [128 * 1024, 4 * 2 ** 20];
const MOST_PARTS = 64;
/** The index is fetched for so many loads at a time. */
const LOCATED_LOADS = 64;

/** Parts of one file that are fetched together. */
interface Load {
  readonly index: number;
  readonly file: CachedFile | undefined;
  readonly parts: Part[];
  readonly ranges: Range[];
  /** On a file's last load: what has held the file since it was planned. */
  readonly planned?: Task;
}

const sizeOf = (ranges: readonly Range[]): number =>
  ranges.reduce((sum, { start, end }) => sum + end - start, 0);

/** @internal */
export class PartSupply implements Supply {
  handle: Handle | undefined;
  readonly leavesProgress = false;
  /** The plans of the files that have been planned so far. */
  readonly plans: Native.PartPlan[] = [];
  private readonly task: Task;
  private readonly loads: AsyncGenerator<Load, void>;
  /** The next loads, in order, and the one that the scan has. */
  private readonly ahead: Promise<[Load, Task] | undefined>[] = [];
  private current: Task | undefined;
  private mostAhead: number;
  private isDone = false;
  private bytes = 0;
  private loadBytes: number;

  constructor(
    private readonly records: RemoteRecords,
    private readonly query: Native.Query,
    bounds: Bounds,
    private readonly options: SupplyOptions,
  ) {
    this.mostAhead = options.readsAll ? records.session.concurrency : 1;
    this.loadBytes = options.readsAll ? MOST_BYTES : FIRST_BYTES;
    this.task = new Task(records.cache, records.lifetime, options.signal);
    this.loads = this.plan(bounds);
  }

  next(): boolean {
    return !this.isDone;
  }

  /** Releases the previous parts, and waits for the next. */
  async arrive(): Promise<boolean> {
    this.current?.end();
    while (this.ahead.length < this.mostAhead) {
      const coming = this.fetchNext();
      // A failure is thrown when this load is awaited.
      coming.catch(() => undefined);
      this.ahead.push(coming);
    }
    const [load, task] = (await this.ahead.shift()) ?? [];
    this.mostAhead = Math.min(2 * this.mostAhead, this.records.session.concurrency);
    this.current = task;
    if (!load) {
      this.close();
      return false;
    }
    this.bytes += sizeOf(joined(load.ranges, 0));
    this.options.onProgress?.({ bytes: this.bytes, total: 0 });
    for (const part of load.parts) stagePart(this.query, part);
    this.handle ??= load.parts[0]?.handle;
    core.takeStagedParts(this.query);
    return true;
  }

  // Both are empty: this supply fetches ahead by itself, and each request names the version of its
  // file.
  prepare(): void {}
  confirm(): void {}

  /** Counts what `arrive` would fetch, and is called instead of it. */
  async foresee(): Promise<{ requests: number; bytes: number }> {
    const total = { requests: 0, bytes: 0 };
    // What several loads share is fetched once.
    const seen = new Set<string>();
    for await (const { index, file, ranges, planned } of this.loads) {
      const missing = (file?.missing(ranges) ?? []).filter(
        ({ start }) => seen.size < seen.add(`${index} ${start}`).size,
      );
      total.requests += missing.length;
      total.bytes += sizeOf(missing);
      planned?.end();
    }
    return total;
  }

  close(): void {
    this.isDone = true;
    this.task.end();
  }

  private async fetchNext(): Promise<[Load, Task] | undefined> {
    const task = this.task.branch();
    const { done, value: load } = await this.loads.next();
    if (done) return undefined;
    const { file, ranges, planned } = load;
    task.atEnd(() => planned?.end());
    if (file) await task.hold(file, ranges);
    return [load, task];
  }

  private async *plan({ start, end, reverse }: Bounds): AsyncGenerator<Load, void> {
    const { records } = this;
    end = Math.min(end, records.end);
    if (start >= end) return;
    const [from, to] = [records.positions.indexOf(start), records.positions.indexOf(end - 1)];
    const { picks } = this.options;
    const indexes = picks
      ? [...new Set(Array.from(picks, (position) => records.positions.indexOf(position)))]
      : Array.from({ length: to - from + 1 }, (_, k) => (reverse ? to - k : from + k));
    const planning: Promise<[Native.PartPlan, Task]>[] = [];
    for (const [k, index] of indexes.entries()) {
      // Files are opened and planned ahead too, the more so the further it has come.
      for (const later of indexes.slice(
        k + planning.length,
        k + Math.min(k + 1, records.session.concurrency),
      )) {
        planning.push(this.planFile(later, start, end));
        planning.at(-1)!.catch(() => undefined);
      }
      const [plan, task] = await planning.shift()!;
      this.plans.push(plan);
      yield* this.cut(index, plan, reverse, task);
    }
  }

  /** The task holds the file, and the rows of words that the plan rests on. */
  private async planFile(
    index: number,
    start: number,
    end: number,
  ): Promise<[Native.PartPlan, Task]> {
    const { records, query } = this;
    const task = this.task.branch();
    const { sequence } = await records.use(index, task);
    const first = records.positions.originOf(index);
    const part = { handle: sequence.handle, array: undefined };
    const range = [
      Math.max(start - first, 0),
      Math.min(end - first, records.members[index]!.count()),
    ] as const;
    return [
      await records.settle(
        task,
        () => core.explainPart(loadPart(part), query, first, ...range),
        true,
      ),
      task,
    ];
  }

  private async *cut(
    index: number,
    plan: Native.PartPlan,
    reverse: boolean,
    planned: Task,
  ): AsyncGenerator<Load, void> {
    const member = this.records.members[index]!;
    const { sequence, file } = member.opened!;
    const first = this.records.positions.originOf(index);
    const left = new Stretches(plan.stretches, reverse);
    const newLoad = (): Load => ({ index, file, parts: [], ranges: [] });
    let load = newLoad();
    while (!left.isDone) {
      let next = left.peek(Infinity);
      try {
        if (left.isRead && file) next = await this.addNext(load, left, planned);
      } catch (error) {
        // Yield the rows before the error first.
        yield load;
        throw error;
      }
      left.pass(next);
      load.parts.push({
        handle: sequence.handle,
        array: undefined,
        first,
        ...next,
        rest: () => undefined,
      });
      if (load.parts.length < MOST_PARTS && sizeOf(load.ranges) < this.loadBytes / 2) continue;
      this.loadBytes = Math.min(2 * this.loadBytes, MOST_BYTES);
      yield load;
      load = newLoad();
    }
    if (plan.stretches.length === 0) planned.end();
    else yield { ...load, planned };
  }

  /** Adds the ranges of as many of the next records as a load should have, and returns those records. */
  private async addNext(load: Load, left: Stretches, task: Task): Promise<Range> {
    const member = this.records.members[load.index]!;
    const fitting = Math.ceil((this.loadBytes * member.opened!.sequence.length) / load.file!.size);
    const later = (): Range[] => left.toRead(LOCATED_LOADS * fitting);
    // Records may be far larger here than elsewhere, and those before damage are still wanted.
    for (let next = left.peek(fitting); ; next = left.peek((next.end - next.start) >> 1)) {
      const isOne = next.end - next.start === 1;
      try {
        const ranges = await member.rangesOf([next], task, later);
        if (!isOne && sizeOf(ranges) > 2 * MOST_BYTES) continue;
        load.ranges.push(...ranges);
        return next;
      } catch (error) {
        if (isOne || !isIndexDamage(error)) throw error;
      }
    }
  }
}
