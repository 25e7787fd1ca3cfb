declare namespace Native {
  interface Core {
    /** False if another holds the lock. It never waits. */
    lockFile(descriptor: number): boolean;
    unlockFile(descriptor: number): void;
  }
}
