// The files that a pattern or a folder stands for.
import { existsSync, readdirSync, realpathSync, statSync, type Dirent } from 'node:fs';
import { relative } from 'node:path';
import type * as Tinyglobby from 'tinyglobby';
import { codeOf } from '../../core/errors';
import { inFolder } from '../../files/paths';

const PATTERN_CHARACTER = /[*?[{(]/;
/** A folder that changes twice within its file system's tick may show one time. */
const COARSEST_TICK_MS = 2000;

/** @internal */
export function isPattern(path: string): boolean {
  return PATTERN_CHARACTER.test(path);
}

/** @internal One search for the files that match, which can tell cheaply whether it still holds. */
export class Matches {
  /** In the order in which people number files: `9.cbor` before `10.cbor`. */
  readonly files: string[];
  /** Folders that might hold more, and could not be listed. */
  readonly unreadable: string[] = [];
  /** When each folder that was listed had last changed. */
  private readonly stamps = new Map<string, number | undefined>();
  private readonly searchedAt = Date.now();
  private readonly cost: number;

  /** `folder` is taken as it is, and may be empty. `reach` gives the path by which to open a name. */
  constructor(folder: string, pattern: string, reach: (name: string) => string) {
    const named = (name: string): string => (folder === '' ? name : inFolder(folder, name));
    const base = reach(folder || '.');
    // tinyglobby would drop `link/..`, so the kernel finds the folder.
    const cwd = existsSync(base) ? realpathSync.native(base) : base;
    const list = (path: string): Dirent[] => {
      this.stamps.set(path, stampOf(path));
      try {
        return readdirSync(path, { withFileTypes: true });
      } catch (error) {
        if (codeOf(error) === 'EACCES') this.unreadable.push(named(relative(cwd, path) || '.'));
        else if (codeOf(error) !== 'ENOENT' && codeOf(error) !== 'ENOTDIR') throw error;
        return [];
      }
    };
    const { globSync } = require('tinyglobby') as typeof Tinyglobby;
    const fs = { readdirSync: list as unknown as typeof readdirSync };
    this.files = globSync(pattern, { cwd, expandDirectories: false, fs })
      .map(named)
      .sort(new Intl.Collator('en', { numeric: true }).compare);
    this.cost = Date.now() - this.searchedAt;
  }

  /** Splits a path after its last folder that exists under that very name, or has no wildcard. */
  static split(path: string, reach: (name: string) => string): [folder: string, pattern: string] {
    const portable = process.platform === 'win32' ? path.replaceAll('\\', '/') : path;
    let end = 0;
    for (let next; (next = portable.indexOf('/', end) + 1) > 0; end = next) {
      const isLiteral = !/[*?[{(\\]/.test(portable.slice(end, next));
      if (!isLiteral && !existsSync(reach(portable.slice(0, next)))) break;
    }
    return [portable.slice(0, end).replace(/^(\.\/)+/, ''), portable.slice(end)];
  }

  /** A system call for each folder. One that changed just before the search is in doubt. */
  isCurrent(): boolean {
    const rested = Date.now() - this.searchedAt > Math.min(100 * this.cost, COARSEST_TICK_MS);
    for (const [folder, stamp] of this.stamps) {
      if (stamp !== stampOf(folder)) return false;
      if (rested && stamp !== undefined && this.searchedAt - stamp < COARSEST_TICK_MS) return false;
    }
    return true;
  }
}

function stampOf(folder: string): number | undefined {
  try {
    return statSync(folder).ctimeMs;
  } catch {
    return undefined;
  }
}
