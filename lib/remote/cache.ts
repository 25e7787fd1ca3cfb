// Caches the fetched pieces of a log's files. Pieces in use are kept, and so are the most recent
// others.
import { core } from '../core/addon';
import type { Reached, Take } from './byte-source';
import type { Session } from './options';

/** @internal */
export interface Range {
  readonly start: number;
  readonly end: number;
}

interface Piece extends Range {
  readonly file: CachedFile;
  /** How many leases hold the piece. Fetching stops when none does. */
  holders: number;
  fetching?: { done: Promise<void>; stop: AbortController } | undefined;
}

/** Fetching this many extra bytes is quicker than making another request. */
const NEAR_BYTES = 32 * 1024;
const MOST_AT_ONCE = 8 * 2 ** 20;

/** @internal Merges nearby ranges into as few as possible, in order. */
export function joined(ranges: readonly Range[], gap = NEAR_BYTES): Range[] {
  const result: Range[] = [];
  for (const { start, end } of ranges.toSorted((a, b) => a.start - b.start)) {
    const last = result.at(-1);
    if (last && start <= last.end + gap)
      result[result.length - 1] = { start: last.start, end: Math.max(last.end, end) };
    else result.push({ start, end });
  }
  return result;
}

/** @internal Keeps pieces at hand until it is released. */
export class Lease {
  private readonly held = new Set<Piece>();

  constructor(private readonly cache: Cache) {}

  /** Fetches and holds these ranges. Resolves to whether anything had to be fetched. */
  async hold(file: CachedFile, ranges: readonly Range[]): Promise<boolean> {
    const pieces = file.cover(ranges);
    for (const piece of pieces) {
      if (!this.held.has(piece)) this.cache.take(piece);
      this.held.add(piece);
    }
    const coming = pieces.flatMap(({ fetching }) => fetching?.done ?? []);
    await Promise.all(coming);
    return coming.length > 0;
  }

  release(): void {
    for (const piece of this.held) this.cache.giveBack(piece);
    this.held.clear();
  }
}

/** @internal */
export class Cache {
  /** From the least recently used to the most. */
  private readonly idle = new Set<Piece>();
  private idleBytes = 0;
  private running = 0;
  private readonly waiting: (() => void)[] = [];

  constructor(private readonly session: Session) {}

  take(piece: Piece): void {
    if (this.idle.delete(piece)) this.idleBytes -= piece.end - piece.start;
    piece.holders++;
  }

  giveBack(piece: Piece): void {
    if (--piece.holders > 0) return;
    if (piece.fetching) return piece.file.drop(piece);
    this.idle.add(piece);
    this.idleBytes += piece.end - piece.start;
    for (const oldest of this.idle) {
      if (this.idleBytes <= this.session.cacheBytes) return;
      this.take(oldest);
      oldest.file.drop(oldest);
    }
  }

  /** Runs a request once fewer than `concurrency` are under way. */
  async inTurn<T>(request: () => Promise<T>): Promise<T> {
    if (this.running < this.session.concurrency) this.running++;
    else await new Promise<void>((resolve) => this.waiting.push(resolve));
    try {
      return await request();
    } finally {
      const next = this.waiting.shift();
      if (next) next();
      else this.running--;
    }
  }
}

/** @internal One file's pieces, which the core has the bytes of. */
export class CachedFile {
  readonly native: Native.Ranges;
  readonly size: number;
  private readonly read: NonNullable<Reached['parts']>['read'];
  /** In order, with those that are on their way. */
  private pieces: Piece[] = [];

  constructor(
    private readonly cache: Cache,
    parts: NonNullable<Reached['parts']>,
  ) {
    const { size, tail } = parts;
    this.read = parts.read;
    this.size = size;
    this.native = core.createRanges(size);
    if (!tail) return;
    const start = size - tail.length;
    core.fillRange(this.native, start, size, start, tail);
    core.finishRange(this.native, start, size);
    this.pieces.push({ file: this, start, end: size, holders: 0 });
  }

  /** The requests that these ranges would take now. */
  missing(ranges: readonly Range[]): Range[] {
    const gaps = (all: Range[]): Range[] =>
      all.flatMap(({ start, end }) => {
        const edges = [
          start,
          ...this.within({ start, end }).flatMap((piece) => [piece.start, piece.end]),
          end,
        ];
        return edges.flatMap((edge, k) =>
          k % 2 === 0 && edge < edges[k + 1]! ? [{ start: edge, end: edges[k + 1]! }] : [],
        );
      });
    return gaps(joined(gaps(joined(ranges, 0)))).flatMap(({ start, end }) =>
      Array.from({ length: Math.ceil((end - start) / MOST_AT_ONCE) }, (_, k) => ({
        start: start + k * MOST_AT_ONCE,
        end: Math.min(start + (k + 1) * MOST_AT_ONCE, end),
      })),
    );
  }

  /** The pieces that have these ranges. It starts to fetch those that it lacks. */
  cover(ranges: readonly Range[]): Piece[] {
    const added = this.missing(ranges).map((range) => this.fetch(range));
    if (added.length > 0)
      this.pieces = [...this.pieces, ...added].sort((a, b) => a.start - b.start);
    return [...added, ...ranges.flatMap((range) => this.within(range))];
  }

  drop(piece: Piece): void {
    if (!this.pieces.includes(piece)) return;
    this.pieces = this.pieces.filter((other) => other !== piece);
    piece.fetching?.stop.abort();
    core.dropRange(this.native, piece.start);
  }

  close(): void {
    for (const piece of this.pieces) this.drop(piece);
  }

  private within({ start, end }: Range): Piece[] {
    return this.pieces.filter((piece) => piece.start < end && piece.end > start);
  }

  private fetch({ start, end }: Range): Piece {
    const stop = new AbortController();
    const piece: Piece = { file: this, start, end, holders: 0 };
    // Straight into the core, since large buffers here would keep the collector busy.
    const take: Take = (bytes, offset) => {
      stop.signal.throwIfAborted();
      core.fillRange(this.native, start, end, offset, bytes);
    };
    const done = this.cache.inTurn(async () => {
      stop.signal.throwIfAborted();
      await this.read(start, end - start, take, stop.signal);
      stop.signal.throwIfAborted();
      core.finishRange(this.native, start, end);
      piece.fetching = undefined;
    });
    done.catch(() => this.drop(piece));
    piece.fetching = { done, stop };
    return piece;
  }
}
