import { claimPendingCall, type Claim } from '../logs/pending-calls';
import type { ClosedSegment } from './options';

/** A long backlog must not start all its uploads at once, nor one slow call hold up the rest. */
const MOST_CALLS = 16;

export interface HandoverOwner {
  /** Is called when `onRotate` has succeeded for a segment. */
  done(): void;
  failed(segment: ClosedSegment, error: unknown): void;
}

/** Calls `onRotate`, in order, for the segments that still await it. */
export class Handover {
  private readonly waiting: ClosedSegment[] = [];
  private readonly calls = new Set<Promise<void>>();

  constructor(
    private readonly log: string,
    private readonly onRotate: (segment: ClosedSegment) => unknown,
    private readonly owner: HandoverOwner,
  ) {}

  add(segment: ClosedSegment): void {
    this.waiting.push(segment);
    this.callWaiting();
  }

  async idle(): Promise<void> {
    while (this.calls.size > 0) await Promise.all(this.calls);
  }

  private callWaiting(): void {
    while (this.calls.size < MOST_CALLS && this.waiting.length > 0)
      this.call(this.waiting.shift()!);
  }

  /** A call that returns no promise is over when it returns, so `keep` holds in a loop that never yields. */
  private call(segment: ClosedSegment): void {
    let claim: Claim | undefined;
    const fail = (error: unknown): void => {
      claim?.release();
      this.owner.failed(segment, error);
    };
    const succeed = (): void => {
      try {
        claim?.settle();
      } catch (error) {
        return fail(error);
      }
      claim?.release();
      this.owner.done();
    };

    let result: unknown;
    try {
      claim = claimPendingCall(this.log, segment.start);
      result = claim && this.onRotate({ ...segment });
    } catch (error) {
      return fail(error);
    }
    if (typeof (result as PromiseLike<unknown> | undefined)?.then !== 'function') return succeed();

    const call = Promise.resolve(result)
      .then(succeed, fail)
      .finally(() => {
        this.calls.delete(call);
        this.callWaiting();
      });
    this.calls.add(call);
  }
}
