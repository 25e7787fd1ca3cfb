import { bisect, type BisectOptions } from '../query/bisect';
import type { Comparable } from '../query/operands';
import { Query } from '../query/query';
import type { Row } from '../query/row-types';
import { settingsOf, type QuerySpec, type Select } from '../query/spec';
import { Collection, type Bounds } from '../sources/collection';
import type { Cursor } from './cursor';
import { followRanges, followValues, type FollowOptions } from './follow';
import type { Part } from '../sources/part';
import { surveyRecords, type FieldsOptions, type FieldSurvey } from './fields';

/** The reading calls that a log, an array and a dataset share. */
export abstract class Records<T = unknown> extends Collection<T, Cursor> {
  /**
   * Filters, projects and aggregates in the core, on all cores. Only the rows are built. It is linear
   * in the bytes of the range, less the blocks that summaries answer for.
   */
  query<R, const S extends Select | undefined = undefined, M extends null | undefined = undefined>(
    // Through `this`, so that a `Sequence<Event>` is still a `Sequence<unknown>`.
    this: Records<R>,
    spec?: QuerySpec<S, M>,
  ): Query<Row<R, S, M>, R, M> {
    return new Query(this, settingsOf(spec));
  }

  /**
   * The first position whose field is at or past a value, or `end`, where the records are in order of
   * that field. It probes a logarithm of them, passes over those without the field, and throws
   * `ERR_NOT_SORTED` if the probes show disorder.
   */
  bisect(path: string, value: Comparable, options?: BisectOptions): number {
    return bisect(this, path, value, options);
  }

  /** The paths that records have, with their types, from up to 1,000 across the whole range. */
  fields(options?: FieldsOptions): FieldSurvey {
    return surveyRecords(this, options);
  }

  /**
   * Gives the records from `start` on, and then each new one as another process appends it, until
   * `signal` aborts. It calls {@link refresh} while it waits.
   */
  follow(options?: FollowOptions): AsyncGenerator<T, never> {
    return followValues(this, options);
  }

  /** As {@link follow}, but gives the positions of each batch of new records, and decodes nothing. */
  followRanges(options?: FollowOptions): AsyncGenerator<{ start: number; end: number }, never> {
    return followRanges(this, options);
  }

  /** @internal The name of the file that new records would go to, if that has been deleted or replaced. */
  abstract unlinkedFile(): string | undefined;

  /** @internal Throws if the live file that holds a position has been emptied. One system call. */
  abstract requireSameFile(position: number): void;

  /** @internal As `refresh`, for a follower who has read all that there was. */
  poll(): void {
    this.refresh();
  }

  /** @internal */
  abstract get partsAtOnce(): number;

  /** @internal */
  abstract firstPart(bounds: Bounds): Part | undefined;
}
