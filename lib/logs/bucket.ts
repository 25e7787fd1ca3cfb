// Resolves a key that names no object to logs, as a path on a disk would be.
import { isPattern, matcherOf, splitPattern } from './glob';
import { logOfSeries, logsThatMatch, withoutCopies, type ListedLog } from './listed';
import { isLogInFolder, stemOf } from './names';
import { sortIntoLogs, type StoredLog } from './stored';

/** Gives the keys that start with `prefix`. Only with `isDeep` may they have a further slash. */
export type ListKeys = (prefix: string, isDeep: boolean) => Promise<string[]>;

/** The key is tried as a rotated log, then as a glob, and then as a folder. */
export async function logsInBucket(key: string, list: ListKeys): Promise<ListedLog[]> {
  const folder = key === '' || key.endsWith('/') ? key : `${key}/`;
  if (folder !== key) {
    const siblings = sortKeys(await list(`${folderOfKey(key)}${stemOf(key)}.`, false));
    const series = siblings.find(({ name, segments }) => name === key && segments.length > 0);
    if (series) return [logOfSeries(series)];
  }
  if (folder !== key && isPattern(key)) {
    const [start, pattern] = splitPattern(key, () => false);
    const logs = found(key, await list(start, /\/|\*\*/.test(pattern)), matcherOf(start, pattern));
    if (logs.length > 0) return logs;
  }
  return found(key, await list(folder, false), (path) => isLogInFolder(path.slice(folder.length)));
}

function found(search: string, keys: string[], matches: (key: string) => boolean): ListedLog[] {
  const [logs] = withoutCopies(logsThatMatch(sortKeys(keys), matches));
  return logs.map((log) => ({ ...log, search }));
}

function sortKeys(keys: readonly string[]): StoredLog[] {
  const folders = new Map<string, string[]>();
  for (const key of keys) {
    const folder = folderOfKey(key);
    if (!folders.has(folder)) folders.set(folder, []);
    folders.get(folder)!.push(key.slice(folder.length));
  }
  return [...folders].flatMap(([folder, entries]) => [...sortIntoLogs(folder, entries).values()]);
}

function folderOfKey(key: string): string {
  return key.slice(0, key.lastIndexOf('/') + 1);
}
