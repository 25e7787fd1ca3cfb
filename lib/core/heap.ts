// V8 kills the process when its heap is full, so large values are checked to fit before they are
// built.
import { CborseekError } from './errors';

const MIB = 2 ** 20;
/** The share of the old generation that we may fill. */
const FILLABLE = 0.9;
/** V8 also gives up after a few collections in quick succession that leave this share in use. */
const CROWDED = 0.8;

/** Smaller allocations skip the heap check. Mirrors `kWorthWeighing` in the binding. */
const WORTH_WEIGHING = MIB;
/** What a set allocates at once for each of its entries, when it doubles. */
const GROWTH = 40;

/**
 * Returns the size, in bytes, that a V8 flag gives in MiB. The last occurrence of the flag wins.
 */
function sizeFlag(name: string): number | undefined {
  const flags = [process.env.NODE_OPTIONS, ...process.execArgv].join(' ').replaceAll('_', '-');
  const size = [...flags.matchAll(new RegExp(`--${name}=(\\d+)`, 'g'))].at(-1)?.[1];
  return Number(size) * MIB || undefined;
}

/** V8 reports a limit that includes the young generation, where nothing can stay. */
function oldGenerationLimit(heapLimit: number): number {
  const old = sizeFlag('max-old-space-size');
  if (old) return Math.min(old, heapLimit);
  const semiSpace = sizeFlag('max-semi-space-size');
  if (semiSpace) return heapLimit - 3 * semiSpace;
  const { resourceLimits } = process.getBuiltinModule('node:worker_threads');
  const { maxOldGenerationSizeMb: oldMb = Infinity, maxYoungGenerationSizeMb: youngMb = 0 } =
    resourceLimits;
  // A worker inherits the process's flags even where its own `execArgv` does not show them.
  return Math.min(oldMb * MIB, heapLimit - youngMb * MIB);
}

/** This thread's JavaScript heap. */
export class Heap {
  private limit: number | undefined;
  private nextCollection = 0;

  /** `pressForCollection` reports this much memory outside the heap, and takes that back. */
  constructor(private readonly pressForCollection: (bytes: number) => void) {}

  /** Throws `ERR_LIMIT` unless `bytes` more fit. The message names `what` and suggests `remedy`. */
  require(bytes: number, what: string, remedy: string): void {
    if (bytes < WORTH_WEIGHING || this.hasRoomFor(bytes)) return;
    throw new CborseekError(
      'ERR_LIMIT',
      `${what} would not fit in what is left of the JavaScript heap`,
      { remedy: `${remedy}, or raise --max-old-space-size` },
    );
  }

  private hasRoomFor(bytes: number): boolean {
    // Loaded only now, since few programs get here.
    const { getHeapStatistics } = process.getBuiltinModule('node:v8');
    const { used_heap_size: used, heap_size_limit: heapLimit } = getHeapStatistics();
    const limit = (this.limit ??= oldGenerationLimit(heapLimit));
    const mostUsed = FILLABLE * limit - bytes;
    if (used <= mostUsed) return true;
    const start = performance.now();
    if (mostUsed < 0 || start < this.nextCollection) return false;

    // Garbage counts as used.
    this.pressForCollection(heapLimit);
    const live = getHeapStatistics().used_heap_size;
    const end = performance.now();
    if (live > CROWDED * limit) this.nextCollection = end + 2 * (end - start);
    return live <= mostUsed;
  }
}

/** Checks the heap as a list or a set grows by values that are each too small to check. */
export class HeapBudget {
  private count = 0;
  private unweighed = 0;

  constructor(
    private readonly heap: Heap,
    private readonly what: string,
    private readonly remedy: string,
  ) {}

  /** Call it before keeping values that take `bytes` in all. */
  add(bytes: number, count = 1): void {
    this.count += count;
    this.unweighed += bytes + GROWTH * count;
    if (this.unweighed < WORTH_WEIGHING) return;
    this.unweighed = 0;
    this.heap.require(WORTH_WEIGHING + GROWTH * this.count, this.what, this.remedy);
  }
}
