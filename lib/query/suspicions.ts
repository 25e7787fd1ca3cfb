// A value that was typed may have been meant otherwise than it is read. The records say which.
import type { Advice } from '../core/errors';
import type { AnyWhere } from './where-types';

/** @internal */
export interface Suspicion extends Advice {
  path: string;
  message: string;
  /**
   * The filter that decides whether this becomes a doubt. `holdsIf` says whether it must match a
   * record or none.
   */
  evidence: AnyWhere;
  holdsIf: 'found' | 'not found';
  /** Whether it concerns only `erase` and `update`, where a slip destroys records. */
  isForChanges: boolean;
}

/** @internal The suspicions about each part of the filters that `parseWhere` has made. */
export const suspicionsOf = new WeakMap<object, Suspicion[]>();
