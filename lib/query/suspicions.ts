// A value that was typed may have been meant otherwise than it is read. The records say which.
import type { Advice } from '../core/errors';
import type { AnyWhere } from './where-types';

/** @internal */
export interface Suspicion extends Advice {
  path: string;
  message: string;
  /** It becomes a doubt if some record meets this filter, or else if none does. */
  evidence: AnyWhere;
  holdsIf: 'found' | 'not found';
  /** Whether it concerns only `erase` and `update`, where a slip destroys records. */
  isForChanges: boolean;
}

/** @internal By the parts of the filters that `parseWhere` has made. */
export const suspicionsOf = new WeakMap<object, Suspicion[]>();
