// The parts in which a query or a printer reads a dataset.
import { core } from '../../core/addon';
import type { Bounds } from '../../sources/collection';
import type { Handle } from '../../sources/handle';
import { positionsOf, type Part, type Unopened } from '../../sources/part';
import type { Member, OpenMembers } from './member';
import type { Placement } from './placement';
import type { Track } from './track';

/** @internal The first part of a range that is not empty, in its direction. */
export class DatasetPart implements Part, Unopened {
  readonly array = undefined;
  readonly first: number;
  readonly start: number;
  readonly end: number;
  private readonly index: number;
  private readonly member: Member;
  /** Whether the end of its stretch is known, and so are the records that it must have. */
  private readonly isCounted: boolean;
  private readonly isLast: boolean;

  constructor(
    private readonly positions: Placement,
    private readonly members: OpenMembers,
    private readonly bounds: Bounds,
  ) {
    const { start, end, reverse } = bounds;
    const index = (this.index = positions.indexOf(reverse ? end - 1 : start));
    const next = positions.firsts[index + 1];
    this.member = positions.stretches[index]!.file;
    this.isCounted = next !== undefined;
    this.isLast = index === positions.stretches.length - 1;
    this.first = positions.originOf(index);
    this.start = Math.max(start, positions.firsts[index]!) - this.first;
    this.end = Math.min(end, next ?? Infinity) - this.first;
  }

  get handle(): Handle {
    const { member, end } = this;
    // A query would take a segment that ends early for one with no more matches.
    if (this.isCounted && !member.holds(end - 1))
      this.positions.requireLast(this.index, this.first + member.count());
    return member.sequence.handle;
  }

  get unopened(): Unopened | undefined {
    return this.member.part.length !== undefined && !this.member.opened ? this : undefined;
  }

  get confirm(): () => void {
    return (this.member.log as Track).requireSameLog;
  }

  stage(query: Native.Query): void {
    const { member, members } = this;
    const names = member.part.names.map(members.inputs.absolute);
    const sibling = members.last!.acquire().native;
    core.stageSegment(sibling, query, ...positionsOf(this), names, member.known);
  }

  rest(): Bounds | undefined {
    const { member, first } = this;
    const { start, end, reverse } = this.bounds;
    if (reverse) return { start, end: first + this.start, reverse };
    if (this.isCounted) return { start: first + this.end, end, reverse };
    if (this.isLast || (end !== Infinity && member.holds(end - 1 - first))) return undefined;
    return { start: first + (member.length ??= member.count()), end, reverse };
  }
}
