// The files that a pattern stands for.
import { existsSync, readdirSync, realpathSync, type Dirent } from 'node:fs';
import { relative } from 'node:path';
import type picomatch from 'picomatch';
import type * as Tinyglobby from 'tinyglobby';
import { codeOf } from '../core/errors';
import { inFolder } from '../files/paths';

const PATTERN_CHARACTER = /[*?[{(]/;

export function isPattern(path: string): boolean {
  return PATTERN_CHARACTER.test(path);
}

/** Splits a path after its last folder that has no wildcard, or that `exists` under that very name. */
export function splitPattern(
  path: string,
  exists: (folder: string) => boolean = existsSync,
): [folder: string, pattern: string] {
  const portable = process.platform === 'win32' ? path.replaceAll('\\', '/') : path;
  let end = 0;
  for (let next; (next = portable.indexOf('/', end) + 1) > 0; end = next) {
    const isLiteral = !/[*?[{(\\]/.test(portable.slice(end, next));
    if (!isLiteral && !exists(portable.slice(0, next))) break;
  }
  return [portable.slice(0, end).replace(/^(\.\/)+/, ''), portable.slice(end)];
}

/** Tests paths that start with `folder`, as {@link findFiles} does. */
export function matcherOf(folder: string, pattern: string): (path: string) => boolean {
  const isMatch = (require('picomatch') as typeof picomatch)(pattern, { posix: true });
  return (path) => isMatch(path.slice(folder.length));
}

export interface Found {
  /** The matching files, unsorted. */
  readonly files: string[];
  /** Folders that might hold more, and could not be listed. */
  readonly unreadable: string[];
}

/** `folder` is empty or ends in a slash. `onFolder` is told of each folder before it is listed. */
export function findFiles(
  folder: string,
  patterns: readonly string[],
  onFolder?: (path: string) => void,
): Found {
  const named = (name: string): string => (folder === '' ? name : inFolder(folder, name));
  const base = folder || '.';
  // tinyglobby would drop `link/..`, so the kernel finds the folder.
  const cwd = existsSync(base) ? realpathSync.native(base) : base;
  const unreadable: string[] = [];
  const list = (path: string): Dirent[] => {
    onFolder?.(path);
    try {
      return readdirSync(path, { withFileTypes: true });
    } catch (error) {
      if (codeOf(error) === 'EACCES') unreadable.push(named(relative(cwd, path) || '.'));
      else if (codeOf(error) !== 'ENOENT' && codeOf(error) !== 'ENOTDIR') throw error;
      return [];
    }
  };
  const { globSync } = require('tinyglobby') as typeof Tinyglobby;
  const fs = { readdirSync: list as unknown as typeof readdirSync };
  const files = globSync(patterns, { cwd, expandDirectories: false, fs });
  return { files: files.map((file) => folder + file), unreadable };
}
