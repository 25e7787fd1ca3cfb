import { CborseekError } from './errors';
import { checkOptionNames } from './option-names';

/** What every `open…` and `create…` call returns. Closing twice is harmless. */
export interface Resource extends Disposable {
  close(): void;
}

/** What every `open…` and `create…` call takes. */
export interface ArenaOptions {
  /** Closes the resource when it is closed itself. */
  arena?: Arena | undefined;
}

/** Owns resources, and closes them together. */
export class Arena implements Resource {
  private readonly owned = new Set<{ close(): void }>();
  private isClosed = false;

  /** An arena may itself belong to one. */
  constructor(private readonly options: ArenaOptions = {}) {
    checkOptionNames('Arena', options, { arena: true });
    options.arena?.adopt(this);
  }

  get closed(): boolean {
    return this.isClosed;
  }

  /** Takes anything that has a `close` method, and returns it. */
  adopt<T extends { close(): void }>(resource: T): T {
    this.requireOpen();
    this.owned.add(resource);
    return resource;
  }

  /** Closes all that it owns, the newest first. If any of them throws, the rest are still closed. */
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
