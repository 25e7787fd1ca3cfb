import { integerIn } from '../../core/arguments';
import { core } from '../../core/addon';

/**
 * Returns whether the reader of a pipe or a socket has closed it, as `head` does once it has its
 * lines. Node reports this only when a write fails, and an idle follower does not write. On Windows
 * the result is always `false`.
 */
export function hasLostReader(descriptor: number): boolean {
  return core.hasLostReader(integerIn('descriptor', descriptor, 0, 2 ** 31 - 1));
}
