// The addon's interface: the one contract between native/binding and lib/. Each file here adds its
// functions to `Native.Core`. The facade checks arguments; the addon checks the bytes and its state.
declare namespace Native {
  /** A C++ object that the garbage collector owns. */
  interface External<Name extends string> {
    readonly external: Name;
  }

  interface Addon {
    connect(host: Host): Core;
  }

  interface Core {
    /** Keeps libuv from displacing the handler of SIGBUS. Absent on Windows. */
    holdBusWatch?(): void;
  }

  /** What the facade lends the addon. */
  interface Host {
    registers: Float64Array;
    /** Receives the words of a tape, if they fit. */
    words: Uint8Array;
    positions: Float64Array;
    makeError(
      code: string,
      cause: string,
      file?: string,
      offset?: number,
      item?: number,
      option?: string,
      remedy?: string,
    ): Error;
    /** Throws unless the JavaScript heap has room for this many more bytes. */
    requireHeap(bytes: number, what: string, remedy: string): void;
  }

  const enum Context {
    Plain = 0,
    /** The log itself, as the parent of its items. */
    Log = -1,
  }

  /** The progress of a task on the thread pool, and the means to cancel it. */
  type Job = External<'Job'>;

  interface Core {
    /** For the whole process. */
    sizePool(threads: number): void;
    createJob(): Job;
    /** Sets `A` to the bytes done and `B` to their total. */
    pollJob(job: Job): void;
    cancelJob(job: Job): void;
  }
}
