// Finds the files that a dataset's argument names.
import { existsSync, statSync } from 'node:fs';
import { isAbsolute, resolve } from 'node:path';
import { invalidArgument } from '../../core/arguments';
import { pathOf, type FileName } from '../../files/files';
import { inFolder } from '../../files/paths';
import {
  COMPRESSED_SUFFIX,
  isRotated,
  listSegments,
  parseSegmentPath,
  plainName,
  segmentForms,
} from '../../files/segments';
import { isPattern, Matches } from './glob';

const LOGS_IN_FOLDER = '*.{cbor,cbor.zst}';

/** @internal Where a member's bytes are. */
export interface Listed {
  /** The names to try in turn: a segment's plain form, then its compressed one. */
  readonly names: readonly string[];
  /** For a segment of a rotated log, the position of its first record. */
  readonly first?: number;
  /** For such a segment, the path of its log. */
  readonly log?: string;
}

/** What a glob passed over, and may have been meant to match. */
export interface Omission {
  path: string;
  /**
   * A segment that would match but for its `.zst`; a folder that cannot be listed; or another name for
   * a file that is read, or its `.zst` beside it.
   */
  reason: 'compressed' | 'unreadable' | 'duplicate';
}

/** One of the paths that a dataset was given. */
interface Input {
  files(): string[];
  /** Whether `files` would give what it last gave, as far as that is quick to tell. */
  isCurrent(): boolean;
  omissions(): Omission[];
}

/** @internal The files of a dataset, under the names that it was given them by. */
export class Listing {
  readonly paths: readonly string[];
  /** Set if the dataset is just this rotated log. */
  private readonly log: string | undefined;
  private readonly inputs: Input[];
  /** What the last list left out. */
  private duplicates: string[] = [];

  constructor(
    source: FileName | readonly FileName[],
    readonly cwd = process.cwd(),
  ) {
    const given = (Array.isArray(source) ? source : [source]) as readonly FileName[];
    if (given.length === 0) throw invalidArgument('files', 'at least one file', source);
    this.paths = given.map((input) => pathOf(input, 'files'));
    const [only] = this.paths;
    this.log = this.paths.length === 1 && isRotated(this.reach(only!)) ? only : undefined;
    this.inputs = this.log === undefined ? this.paths.map((path) => this.inputFor(path)) : [];
  }

  /** The path by which to open a name, also after `process.chdir`. */
  readonly reach = (name: string): string => {
    if (isAbsolute(name) || process.cwd() === this.cwd) return name;
    return process.platform === 'win32' ? resolve(this.cwd, name) : inFolder(this.cwd, name);
  };

  /** The files that exist now, in the order of their records. */
  list(): Listed[] {
    if (this.log !== undefined) return this.segmentsOf(this.log);
    return withoutTwins(this.withoutDuplicates(this.inputs.flatMap((input) => input.files())));
  }

  /** Whether a new list would be no different. If not, it still may be. */
  isCurrent(): boolean {
    return this.log === undefined && this.inputs.every((input) => input.isCurrent());
  }

  omissions(): Omission[] {
    const duplicates = this.duplicates.map((path): Omission => ({ path, reason: 'duplicate' }));
    return [...this.inputs.flatMap((input) => input.omissions()), ...duplicates];
  }

  /** Whether a rotated log has a segment that starts at this position. */
  hasSegment(log: string, first: number): boolean {
    return segmentForms(log, first).some((name) => existsSync(this.reach(name)));
  }

  /** A name that is given twice is meant twice. Two names for the same records seldom are. */
  private withoutDuplicates(files: string[]): string[] {
    const listed = new Set(files);
    const names = new Map<string, string>();
    const isDuplicate = (file: string): boolean => {
      const twin = file.endsWith(COMPRESSED_SUFFIX) && listed.has(plainName(file));
      if (twin) return !parseSegmentPath(file);
      const status = statSync(this.reach(file), { bigint: true, throwIfNoEntry: false });
      // Some network file systems number no files.
      if (!status?.ino) return false;
      const identity = `${status.dev}:${status.ino}`;
      if (!names.has(identity)) names.set(identity, file);
      return names.get(identity) !== file;
    };
    this.duplicates = files.length < 2 ? [] : files.filter(isDuplicate);
    const left = new Set(this.duplicates);
    return files.filter((file) => !left.has(file));
  }

  private segmentsOf(log: string): Listed[] {
    const firsts = (): number[] => listSegments(this.reach(log)).map(({ first }) => first);
    // A listing is not atomic, and can miss both forms of a segment that is being compressed.
    const seen = firsts();
    const last = seen.at(-1) ?? -1;
    return [...new Set([...seen, ...firsts().filter((first) => first < last)])]
      .sort((a, b) => a - b)
      .map((first) => ({ names: segmentForms(log, first), first, log }));
  }

  private inputFor(path: string): Input {
    const omissions = (): Omission[] => [];
    if (existsSync(this.reach(path))) {
      if (statSync(this.reach(path)).isDirectory()) return this.search(path, path, LOGS_IN_FOLDER);
      return { files: () => [path], isCurrent: () => true, omissions };
    }
    if (isRotated(this.reach(path))) {
      const files = (): string[] => this.segmentsOf(path).map(({ names }) => names[0]!);
      return { files, isCurrent: () => false, omissions };
    }
    if (isPattern(path)) return this.search(path, ...Matches.split(path, this.reach));
    throw notFound('no such file, nor segments of a log of that name', path);
  }

  private search(path: string, folder: string, pattern: string): Input {
    const find = (suffix = ''): Matches => new Matches(folder, pattern + suffix, this.reach);
    let matches = find();
    const omissions = (): Omission[] => {
      const known = new Set(matches.files);
      const compressed = find(COMPRESSED_SUFFIX).files.filter(
        (file) => parseSegmentPath(file) && !known.has(file) && !known.has(plainName(file)),
      );
      return [
        ...compressed.map((path): Omission => ({ path, reason: 'compressed' })),
        ...matches.unreadable.map((path): Omission => ({ path, reason: 'unreadable' })),
      ];
    };
    if (matches.files.length === 0) {
      const [omitted] = omissions();
      const hint = omitted ? ` (${omitted.path} is ${omitted.reason})` : '';
      const reason =
        folder === path ? 'this is a directory with no .cbor or .cbor.zst file' : 'no file matches';
      throw notFound(reason + hint, path);
    }

    let fresh = true;
    const files = (): string[] => {
      if (!fresh) matches = find();
      fresh = false;
      return matches.files;
    };
    return { files, isCurrent: () => matches.isCurrent(), omissions };
  }
}

function notFound(reason: string, path: string): Error {
  return Object.assign(new Error(`ENOENT: ${reason}, '${path}'`), { code: 'ENOENT', path });
}

/** A segment that is named in both its forms is one file. */
function withoutTwins(files: string[]): Listed[] {
  const segments = new Set<string>();
  return files.flatMap((file) => {
    if (!parseSegmentPath(file)) return [{ names: [file] }];
    const plain = plainName(file);
    if (segments.has(plain)) return [];
    segments.add(plain);
    return [{ names: [plain, plain + COMPRESSED_SUFFIX] }];
  });
}
