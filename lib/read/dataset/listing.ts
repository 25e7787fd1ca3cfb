// Finds the files that a dataset's argument names.
import { existsSync, realpathSync } from 'node:fs';
import { isAbsolute } from 'node:path';
import type * as Tinyglobby from 'tinyglobby';
import { invalidArgument } from '../../core/arguments';
import { pathOf, type FileName } from '../../files/files';
import { inFolder } from '../../files/paths';
import { COMPRESSED_SUFFIX, isRotated, listSegments, segmentPath } from '../../files/segments';
import type { Listed } from './member';

/** @internal Gives the files that exist at the time of each call, in the order of their records. */
export type Lister = () => Listed[];

const SEGMENT_NUMBER = /\.\d{16}(\.[^./\\]*)?$/;
const PATTERN_CHARACTER = /[*?[{(]/;
const LAST_STEP_UP = /^(.*\/\.\.)\/+(.+)$/s;

/** @internal */
export function listerFor(source: FileName | readonly FileName[]): Lister {
  const inputs = (Array.isArray(source) ? source : [source]) as readonly FileName[];
  if (inputs.length === 0) throw invalidArgument('files', 'at least one file', source);
  const paths = inputs.map((input) => pathOf(input, 'files'));

  const [only] = paths;
  if (paths.length === 1 && isRotated(only!)) return () => segmentsOf(only!);
  const listers = paths.map(filesNamedBy);
  return () => withoutTwins(listers.flatMap((list) => list()));
}

function segmentsOf(log: string): Listed[] {
  // A listing is not atomic, and can miss both forms of a segment that is being compressed.
  const seen = listSegments(log).map(({ first }) => first);
  const last = seen.at(-1) ?? -1;
  const again = listSegments(log).map(({ first }) => first);
  return [...new Set([...seen, ...again.filter((first) => first < last)])]
    .sort((a, b) => a - b)
    .map((first) => ({ names: formsOf(segmentPath(log, first)), first, log }));
}

/** @internal Whether a rotated log has a segment that starts at this position. */
export function hasSegment(log: string, first: number): boolean {
  return formsOf(segmentPath(log, first)).some((name) => existsSync(name));
}

function formsOf(plain: string): string[] {
  return [plain, plain + COMPRESSED_SUFFIX];
}

function filesNamedBy(path: string): () => string[] {
  if (existsSync(path)) return () => [path];
  if (isRotated(path)) return () => segmentsOf(path).map(({ names }) => names[0]!);
  const isPattern = PATTERN_CHARACTER.test(path);
  if (isPattern && matches(path).length > 0) return () => matches(path);
  const reason = isPattern ? 'no file matches' : 'no such file, nor segments of a log of that name';
  throw Object.assign(new Error(`ENOENT: ${reason}, '${path}'`), { code: 'ENOENT', path });
}

/** In the order in which people number files: `9.cbor` before `10.cbor`. */
function matches(pattern: string): string[] {
  const portable = process.platform === 'win32' ? pattern.replaceAll('\\', '/') : pattern;
  return glob(portable).sort(new Intl.Collator('en', { numeric: true }).compare);
}

function glob(pattern: string, cwd?: string): string[] {
  // tinyglobby would drop `link/..`, so the kernel finds that folder.
  const [, folder, rest] = LAST_STEP_UP.exec(pattern) ?? [];
  if (folder !== undefined && !PATTERN_CHARACTER.test(folder)) {
    if (!existsSync(folder)) return [];
    return glob(rest!, realpathSync.native(folder)).map((file) => inFolder(folder, file));
  }
  const { globSync } = require('tinyglobby') as typeof Tinyglobby;
  return globSync(pattern, { cwd, absolute: isAbsolute(pattern), expandDirectories: false });
}

/** A segment that is named in both its forms is one file. */
function withoutTwins(files: string[]): Listed[] {
  const segments = new Set<string>();
  return files.flatMap((file) => {
    const plain = file.endsWith(COMPRESSED_SUFFIX)
      ? file.slice(0, -COMPRESSED_SUFFIX.length)
      : file;
    if (!SEGMENT_NUMBER.test(plain)) return [{ names: [file] }];
    if (segments.has(plain)) return [];
    segments.add(plain);
    return [{ names: formsOf(plain) }];
  });
}
