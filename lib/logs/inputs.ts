// Resolves what a reader was given, a name, a folder, a glob or a list of these, to local logs.
import { existsSync, readdirSync, statSync, type BigIntStats } from 'node:fs';
import { basename, resolve } from 'node:path';
import { invalidArgument } from '../core/arguments';
import { codeOf } from '../core/errors';
import { notFound } from '../files/system-errors';
import { pathOf, type FileName } from '../files/file-name';
import { absolutePath, beside, inFolder } from '../files/paths';
import { folderOf, LogFolder, namesFile, readLog } from './folder';
import { findFiles, isPattern, matcherOf, splitPattern } from './glob';
import {
  asSingleFiles,
  byNumbers,
  hasSegments,
  isOfNamedSegments,
  joinNamedSegments,
  logOfFile,
  logOfSegment,
  logOfSeries,
  logsThatMatch,
  withoutCopies,
  type ListedLog,
} from './listed';
import { compressedName, isLogInFolder } from './names';
import { Stamps } from './stamps';
import { pathOfStored, type Segment, type StoredLog } from './stored';

/** A file or folder that a dataset does not read, although the caller may have meant it to. */
export interface Omission {
  /** The path of the file or folder. */
  path: string;
  /**
   * Why the path is not read. `'older'` is a segment that comes before one that was named, and
   * `'compressed'` is such a segment that has been compressed. `'unreadable'` is a folder that
   * cannot be listed. `'duplicate'` is another name for a file that is read, or that file's `.zst`
   * copy.
   */
  reason: 'compressed' | 'older' | 'unreadable' | 'duplicate';
}

/** @internal */
export interface ListingOptions {
  /** Whether an input that stands for nothing is an error. */
  mustExist?: boolean;
  /** Set when following: the last named segment then brings in the segments after it. */
  isFollowed?: boolean;
  /** Tells whether files named like segments are really separate, numbered logs. */
  isMerelyNumbered?: (log: ListedLog) => boolean;
}

/** @internal The logs that some inputs stand for at one moment. */
export class Listing {
  readonly logs: readonly ListedLog[];
  readonly isFollowed: boolean;
  private readonly folders: LogFolder[] = [];
  private readonly stamps = new Stamps();
  private readonly omitted: Omission[] = [];

  constructor(
    private readonly inputs: Inputs,
    private readonly options: ListingOptions,
  ) {
    const { mustExist = false, isFollowed = false } = options;
    this.isFollowed = isFollowed;
    const named = joinNamedSegments(inputs.paths.flatMap((path) => this.resolve(path, mustExist)));
    const [logs, copies] = withoutCopies(isFollowed ? this.continued(named) : named);
    for (const path of copies) this.omitted.push({ path, reason: 'duplicate' });
    this.logs = logs.length > 1 ? this.withoutAliases(logs) : logs;
    this.stamps.finish();
  }

  /** Whether a new listing would most likely be the same. It reads no folder. */
  looksCurrent(): boolean {
    return this.stamps.areCurrent() && !this.folders.some(({ hasStaging }) => hasStaging);
  }

  /** Whether the segments of any log could be different by now. */
  hasChanged(): boolean {
    return this.logs.some(hasSegments) && this.folders.some((folder) => folder.hasChanged());
  }

  /** Returns what is not read. This lists the folder of any segment that was named. */
  omissions(): Omission[] {
    const listed = new Set(this.logs.flatMap(({ parts }) => parts.flatMap(({ names }) => names)));
    const older = this.logs.filter(isOfNamedSegments).flatMap(({ name, parts }) =>
      segmentsIfListable(name)
        .filter(({ first }) => first < parts.at(-1)!.first!)
        .map((segment): Omission => ({
          path: pathOfStored(segment)!,
          reason: segment.plain === undefined ? 'compressed' : 'older',
        })),
    );
    const unlisted = new Map(
      older.filter(({ path }) => !listed.has(path)).map((one) => [one.path, one]),
    );
    return [...unlisted.values(), ...this.omitted];
  }

  private resolve(given: string, mustExist: boolean): ListedLog[] {
    const path = this.inputs.reach(given);
    if (namesFile(path)) {
      if (!statSync(path).isDirectory()) return [logOfSegment(path) ?? logOfFile(path)];
      const logs = this.inFolder(inFolder(path, ''));
      if (logs.length === 0 && mustExist)
        throw notFound('this is a directory with no .cbor or .cbor.zst file', given);
      return this.foundBy(given, logs);
    }
    const log = this.readLog(path);
    if (log.file.plain !== undefined) return [logOfFile(path)];
    if (log.segments.length > 0) return [logOfSeries(log)];
    if (isPattern(given)) {
      const logs = this.matching(given);
      const [unreadable] = this.omitted;
      const hint = unreadable ? ` (${unreadable.path} is ${unreadable.reason})` : '';
      if (logs.length === 0 && mustExist) throw notFound(`no file matches${hint}`, given);
      return this.foundBy(given, logs);
    }
    if (mustExist) throw notFound('no such file, nor segments of a log of that name', given);
    return [logOfSegment(path) ?? logOfFile(path)];
  }

  private list(prefix: string, read = (): LogFolder => new LogFolder(prefix)): LogFolder {
    this.stamps.add(this.inputs.absolute(prefix || '.'));
    this.folders.push(read());
    return this.folders.at(-1)!;
  }

  private readLog(name: string): StoredLog {
    return readLog(
      name,
      this.list(beside(name, ''), () => folderOf(name)),
    );
  }

  private inFolder(folder: string): ListedLog[] {
    const { logs } = this.list(folder);
    return logsThatMatch(logs.values(), (path) => isLogInFolder(basename(path)));
  }

  private matching(given: string): ListedLog[] {
    const { reach } = this.inputs;
    const [start, pattern] = splitPattern(given, (folder) => existsSync(reach(folder)));
    const folder = reach(start) && inFolder(reach(start), '');
    const { files, unreadable } = findFiles(
      folder,
      [pattern, compressedName(pattern)],
      this.stamps.add,
    );
    for (const path of unreadable) this.omitted.push({ path, reason: 'unreadable' });
    const folders = [...new Set(files.map((file) => beside(file, '')))];
    const stored = folders.flatMap((prefix) => [...this.list(prefix).logs.values()]);
    return logsThatMatch(stored, matcherOf(folder, pattern));
  }

  /** Leaves out folders and broken links that are named as logs are. */
  private foundBy(given: string, logs: ListedLog[]): ListedLog[] {
    const search = resolve(this.inputs.cwd, given);
    return logs
      .filter((log) => hasSegments(log) || statusOf([log.name])?.isFile())
      .flatMap((log) => (this.options.isMerelyNumbered?.(log) ? asSingleFiles(log) : [log]))
      .map((log) => ({ ...log, search }));
  }

  private continued(logs: ListedLog[]): ListedLog[] {
    const lastOfEach = new Map(logs.map((log) => [log.name, log]));
    return logs.map((log) => {
      if (!isOfNamedSegments(log) || lastOfEach.get(log.name) !== log) return log;
      const stored = this.readLog(log.name);
      const later = logOfSeries(stored, ({ first }) => first >= log.parts.at(-1)!.first!);
      return later.parts.length > 0 ? { ...later, isWholeSeries: false } : log;
    });
  }

  /** A name that is given twice is meant twice. Two names for the same file seldom are. */
  private withoutAliases(logs: ListedLog[]): ListedLog[] {
    const owners = new Map<string, string>();
    const isAlias = ({ name, parts }: ListedLog): boolean =>
      parts
        .map(({ names }) => statusOf(names))
        // Some network file systems number no files.
        .map((status) => status?.ino && `${status.dev}:${status.ino}`)
        .map((file) => file && (owners.has(file) ? owners : owners.set(file, name)).get(file))
        .every((owner) => owner && owner !== name);
    // Segments come first, since a log must not lose one to a link such as `current.cbor`.
    const seriesFirst = logs.toSorted((a, b) => Number(b.isWholeSeries) - Number(a.isWholeSeries));
    const aliases = new Set(seriesFirst.filter(isAlias));
    for (const { name } of aliases) this.omitted.push({ path: name, reason: 'duplicate' });
    return logs.filter((log) => !aliases.has(log));
  }
}

/** A folder may let its files be read, and not be listed. */
function segmentsIfListable(log: string): Segment[] {
  try {
    return readLog(log).segments;
  } catch (error) {
    if (codeOf(error) === 'EACCES') return [];
    throw error;
  }
}

/** @internal Paths, which keep their meaning after `process.chdir`. */
export class Inputs {
  readonly paths: readonly string[];

  constructor(
    source: FileName | readonly FileName[],
    readonly cwd = process.cwd(),
  ) {
    const given = (Array.isArray(source) ? source : [source]) as readonly FileName[];
    if (given.length === 0) throw invalidArgument('files', 'at least one file', source);
    this.paths = given.map((input) => pathOf(input, 'files'));
  }

  /** The path by which to open a name. It is the name itself, if it can be. */
  readonly reach = (name: string): string =>
    process.cwd() === this.cwd ? name : this.absolute(name);

  readonly absolute = (name: string): string => absolutePath(name, this.cwd);
}

/** @internal The files that a glob stands for, whatever they hold, in the order of their numbers. */
export function filesMatching(glob: string): string[] {
  const [folder, pattern] = splitPattern(glob);
  const { files, unreadable } = findFiles(folder, [pattern]);
  // Listing an unreadable folder again throws the system's own error.
  for (const path of unreadable) readdirSync(path);
  return files.sort(byNumbers());
}

/** @internal The first of a file's names that exists, or else its first. */
export function presentName(names: readonly string[]): string {
  return names.find((name) => existsSync(name)) ?? names[0]!;
}

/** @internal Returns the status of the first of these names that exists. */
export function statusOf(names: readonly string[]): BigIntStats | undefined {
  for (const name of names) {
    try {
      return statSync(name, { bigint: true });
    } catch {
      // The error is reported later, when the file is opened.
    }
  }
  return undefined;
}

/** @internal The files of the logs that some inputs stand for, in order. */
export function filesOfLogs(paths: readonly string[]): string[] {
  const { logs } = new Listing(new Inputs(paths), { mustExist: true });
  return logs.flatMap(({ parts }) => parts.map(({ names }) => presentName(names)));
}
