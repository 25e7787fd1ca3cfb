import { heap } from '../core/addon';
import { HeapBudget } from '../core/heap';
import type { Cursor } from './cursor';
import type { Step } from './steps';

/** The heap that a pair of a key and a cursor takes. The key is weighed as it is read. */
const ENTRY_BYTES = 200;

/** The children of one container, read only as far as someone has gone. */
class Siblings {
  private readonly read: [Step, Cursor][] = [];
  private readonly budget = new HeapBudget(heap, 'the siblings', "use a cursor's `entries`");
  private readonly rest: Iterator<[Step, Cursor], void>;

  constructor(readonly parent: Zipper) {
    this.rest = parent.cursor.entries();
  }

  at(position: number): Zipper | undefined {
    while (this.read.length <= position) {
      const next = this.rest.next();
      if (next.done) return undefined;
      this.budget.add(ENTRY_BYTES);
      this.read.push(next.value);
    }
    const entry = this.read[position];
    return (
      entry &&
      new Zipper(entry[1], { parent: this.parent, step: entry[0], siblings: this, position })
    );
  }

  /** Where the child at this offset stands. */
  positionOf(offset: number): number {
    let position = 0;
    while (this.at(position)!.cursor.offset !== offset) position++;
    return position;
  }
}

interface Link {
  parent: Zipper;
  step: Step;
  /** Found only when a move sideways in a map needs them. */
  siblings?: Siblings;
  position?: number;
}

/**
 * A cursor that remembers how it was reached, so that it can move up and sideways. Each move
 * returns a new zipper, or `undefined` if there is nothing in that direction.
 */
export class Zipper {
  /** A cursor on the current value. */
  readonly cursor: Cursor;
  /** @internal */
  private readonly link: Link | undefined;

  /** @internal */
  constructor(cursor: Cursor, link?: Link) {
    this.cursor = cursor;
    this.link = link;
  }

  /** The keys and positions that lead from the root to the current value. */
  get path(): Step[] {
    const steps: Step[] = [];
    for (let link = this.link; link; link = link.parent.link) steps.push(link.step);
    return steps.reverse();
  }

  /**
   * Moves to the child at `step`, or to the first child without one. It costs as much as
   * {@link Cursor.get}.
   */
  down(step?: Step): Zipper | undefined {
    const { type } = this.cursor;
    if (type !== 'array' && type !== 'map') return undefined;
    if (step === undefined && type === 'map') return new Siblings(this).at(0);

    step ??= 0;
    const child = this.cursor.get(step);
    if (!child || type === 'map') return child && new Zipper(child, { parent: this, step });
    const position = Number(step) < 0 ? this.cursor.length! + Number(step) : Number(step);
    return new Zipper(child, { parent: this, step: position, position });
  }

  /** Moves to the parent, in constant time. */
  up(): Zipper | undefined {
    return this.link?.parent;
  }

  /**
   * Moves to the previous sibling, skipping at most `stride` entries of an indexed array. In a map
   * that was entered by key, the first sideways move scans the map up to that key.
   */
  left(): Zipper | undefined {
    return this.sideways(-1);
  }

  /** Moves to the next sibling, which means skipping the current value. */
  right(): Zipper | undefined {
    return this.sideways(1);
  }

  private sideways(by: number): Zipper | undefined {
    const { link } = this;
    if (!link) return undefined;
    if (link.position === undefined) {
      link.siblings = new Siblings(link.parent);
      link.position = link.siblings.positionOf(this.cursor.offset);
    }
    const position = link.position + by;
    if (position < 0) return undefined;
    return link.siblings ? link.siblings.at(position) : link.parent.down(position);
  }
}
