import { CborseekError } from './errors';
import { checkOptionNames } from './option-names';

/** An object that must be closed, such as an open log or a writer. Closing it twice is harmless. */
export interface Resource extends Disposable {
  /** Releases the files and memory that the resource holds. */
  close(): void;
}

/** The option that every `open…` and `create…` call accepts. */
export interface ArenaOptions {
  /** The arena that owns the resource. Closing the arena closes the resource. */
  arena?: Arena | undefined;
}

/** Owns several resources and closes them together. */
export class Arena implements Resource {
  private readonly owned = new Set<{ close(): void }>();
  private isClosed = false;

  /** Creates an empty arena. Pass `arena` to make it belong to another arena. */
  constructor(private readonly options: ArenaOptions = {}) {
    checkOptionNames('Arena', options, { arena: true });
    options.arena?.adopt(this);
  }

  /** Whether the arena has been closed. */
  get closed(): boolean {
    return this.isClosed;
  }

  /**
   * Takes ownership of any object that has a `close` method, and returns the object.
   *
   * @throws `ERR_CLOSED` if the arena has been closed.
   */
  adopt<T extends { close(): void }>(resource: T): T {
    this.requireOpen();
    this.owned.add(resource);
    return resource;
  }

  /**
   * Closes every resource that the arena owns, newest first. If one throws, the rest are still
   * closed and the error is thrown afterwards. Several errors are thrown as an `AggregateError`.
   */
  close(): void {
    this.isClosed = true;
    this.options.arena?.release(this);
    const resources = [...this.owned].reverse();
    this.owned.clear();

    const errors: unknown[] = [];
    for (const resource of resources) {
      try {
        resource.close();
      } catch (error) {
        errors.push(error);
      }
    }
    if (errors.length > 1) throw new AggregateError(errors, 'several resources failed to close');
    if (errors.length === 1) throw errors[0];
  }

  /** Closes the arena at the end of a `using` block. */
  [Symbol.dispose](): void {
    this.close();
  }

  /** @internal Called before opening something, so that a closed arena leaks nothing. */
  requireOpen(): void {
    if (this.isClosed) throw new CborseekError('ERR_CLOSED', 'the arena has been closed');
  }

  /** @internal Forgets a resource that was closed on its own. */
  release(resource: { close(): void }): void {
    this.owned.delete(resource);
  }
}
