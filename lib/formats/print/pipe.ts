import { integerIn } from '../../core/arguments';
import { core } from '../../core/addon';

/**
 * Whether the reader of a pipe or a socket has gone, as `head` does once it has its lines. Node tells
 * that only by failing a write, and an idle follower makes none. On Windows it is always false.
 */
export function hasLostReader(descriptor: number): boolean {
  return core.hasLostReader(integerIn('descriptor', descriptor, 0, 2 ** 31 - 1));
}
