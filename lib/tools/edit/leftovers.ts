// What crashes leave beside a log or at its end. Any of it may hold a value that is to be erased.
import { readdirSync, realpathSync } from 'node:fs';
import { basename, dirname } from 'node:path';
import { removeAbandoned, temporaryPath } from '../../files/atomic-file';
import { removeIfPresent } from '../../files/files';
import { syncFolderOf } from '../../files/folder';
import { beside, checkpointPath, hiddenBeside } from '../../files/paths';
import { COMPRESSED_SUFFIX, plainName } from '../../files/segments';
import { codeOf } from '../../core/errors';
import { isSetAsideFrom, isTornTailOf } from '../../write/tail';
import { unpackedPath } from './replace';

/** @internal The files that are named after one file of a log. */
export class Leftovers {
  private readonly plain: string;

  constructor(
    file: string,
    private readonly companions: readonly string[],
  ) {
    this.plain = plainName(file);
  }

  /** For a log that is not rotated. */
  static beside(file: string): Leftovers[] {
    return [...new Set([file, realpathSync.native(file)])].map((path) => {
      const names = readdirSync(dirname(path)).filter((name) =>
        name.includes(basename(plainName(path))),
      );
      return new Leftovers(
        path,
        names.map((name) => beside(path, name)),
      );
    });
  }

  /** Copies of a damaged file, which only a person can judge. */
  get damaged(): string[] {
    return this.companions.filter((file) => isSetAsideFrom(this.plain, file));
  }

  /** No filter can be put to a piece of a record, so all of them go. */
  remove(): void {
    const { plain, companions } = this;
    const compressed = plain + COMPRESSED_SUFFIX;
    const temporaries = [plain, compressed, unpackedPath(compressed)].map(temporaryPath);
    const isTorn = (file: string): boolean =>
      isTornTailOf(plain, file) ||
      isTornTailOf(hiddenBeside(plain, ''), file.replace(/\.tmp$/, ''));
    const doomed = companions.filter(
      (file) =>
        temporaries.includes(file) || isTorn(file) || file === `${checkpointPath(plain)}.tmp`,
    );
    for (const file of doomed) {
      try {
        if (temporaries.includes(file)) removeAbandoned(file);
        else removeIfPresent(file);
      } catch (error) {
        // It is no leftover, and its file is found to be locked in its turn.
        if (codeOf(error) !== 'ERR_LOCKED') throw error;
      }
    }
    if (doomed.length > 0) syncFolderOf(plain);
  }
}
