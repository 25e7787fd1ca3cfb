// The viewer's inputs as they are now. They are opened again whenever their files change.
import { statSync } from 'node:fs';
import { dirname } from 'node:path';
import { Dataset, openDataset } from '../..';
import { openOptions, type InputFlags, type Log } from '../inputs';

/** A glob can gain a folder, which no time of a known file shows. */
const RELIST_MS = 5000;

interface Opening {
  log: Log;
  users: number;
  stamp: string;
  openedAt: number;
}

function stampOf({ files }: Dataset): string {
  const stamps = [...files, ...new Set(files.map((file) => dirname(file)))].map((path) => {
    const status = statSync(path, { throwIfNoEntry: false });
    return status && [status.ino, status.size, status.mtimeMs];
  });
  return JSON.stringify([files, stamps]);
}

export class CurrentLogs {
  /** It counts the changes to the files. */
  version = 0;
  /** It counts the times that a file was replaced. */
  epoch = 0;
  private opening: Opening;
  private identities = new Map<string, number | undefined>();

  /** `files` are the names by which `log` was opened. A remote log stays as it is. */
  constructor(
    log: Log,
    private readonly files: string[],
    private readonly flags: InputFlags,
  ) {
    this.opening = this.adopt(log);
  }

  /** The log stays open until `use` has settled. */
  async use<T>(use: (log: Log) => Promise<T>): Promise<T> {
    this.update();
    const { opening } = this;
    opening.users++;
    try {
      return await use(opening.log);
    } finally {
      opening.users--;
      this.closeIfSpent(opening);
    }
  }

  private update(): void {
    const old = this.opening;
    if (!(old.log instanceof Dataset)) return;
    const hasChanged = stampOf(old.log) !== old.stamp;
    if (!hasChanged && performance.now() - old.openedAt < RELIST_MS) return;
    const log = openDataset(this.files, openOptions(this.flags));
    old.openedAt = performance.now();
    // The old one has its summaries loaded.
    if (!hasChanged && String(log.files) === String(old.log.files)) return log.close();
    this.opening = this.adopt(log);
    this.version++;
    this.closeIfSpent(old);
  }

  private adopt(log: Log): Opening {
    const opening = { log, users: 0, stamp: '', openedAt: performance.now() };
    if (!(log instanceof Dataset)) return opening;
    const known = this.identities;
    this.identities = new Map(
      log.files.map((file) => [file, statSync(file, { throwIfNoEntry: false })?.ino]),
    );
    if ([...this.identities].some(([file, ino]) => (known.get(file) ?? ino) !== ino)) this.epoch++;
    // A write may have come between the opening and the stamp.
    const stamp = stampOf(log);
    log.refresh();
    return { ...opening, stamp };
  }

  private closeIfSpent(opening: Opening): void {
    if (opening.users === 0 && opening !== this.opening) opening.log.close();
  }
}
