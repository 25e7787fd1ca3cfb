// Logs and their parts as a reader gets them, whether they are local or remote.
import { basename } from 'node:path';
import { formsOf, parseSegmentPath, plainName } from './names';
import type { Segment, StoredLog } from './stored';

/** No log has so many records. Sixteen digits from here on are a time, as in `dump.1735689615000000.cbor`. */
const MOST_POSITION = 1e15;

/** One file of a log. */
export interface ListedPart {
  /** The names to try in turn, since a file may be moved into place or compressed at any time. */
  readonly names: readonly string[];
  /** The name of the compressed form, if that was listed. */
  readonly compressed?: string | undefined;
  /** For a segment, the position of its first record in its log. */
  readonly first?: number;
  /** The record count of a closed segment, as implied by the next segment's name. */
  readonly length?: number | undefined;
}

export interface ListedLog {
  /** The path of its one file, or the name that its segments were written under. */
  readonly name: string;
  /** There is at least one. */
  readonly parts: readonly ListedPart[];
  /** Whether the parts are every segment of a rotated log. */
  readonly isWholeSeries: boolean;
  /** The folder or the glob by which it was found, unless it was named. */
  readonly search?: string;
  /** The log's `commit`, copied from its `StoredLog`. */
  readonly commit?: string | undefined;
}

export function hasSegments({ parts }: ListedLog): boolean {
  return parts[0]!.first !== undefined;
}

export function isOfNamedSegments(log: ListedLog): boolean {
  return hasSegments(log) && !log.isWholeSeries && log.search === undefined;
}

/** The order in which people number files: `9.cbor` before `10.cbor`. */
export function byNumbers(): (a: string, b: string) => number {
  return new Intl.Collator('en', { numeric: true }).compare;
}

export function logOfFile(file: string): ListedLog {
  const names = file === plainName(file) ? formsOf(file) : [file];
  return { name: file, parts: [{ names }], isWholeSeries: false };
}

export function asSingleFiles({ parts }: ListedLog): ListedLog[] {
  return parts.map(({ names, compressed }) => logOfFile(compressed ?? names[0]!));
}

/** A segment that is named by itself. Nothing is assumed of the others. */
export function logOfSegment(file: string): ListedLog | undefined {
  const { log, first = Infinity } = parseSegmentPath(file) ?? {};
  if (first >= MOST_POSITION) return undefined;
  return { name: log!, parts: [{ names: formsOf(file), first }], isWholeSeries: false };
}

/** Lists the wanted segments as one log. A gap between them fails when it is read. */
export function logOfSeries(
  { name, segments, commit }: StoredLog,
  isWanted: (segment: Segment) => boolean = () => true,
): ListedLog {
  const wanted = segments.map(isWanted);
  const parts: ListedPart[] = [];
  segments.forEach(({ first, staged, plain, compressed }, k) => {
    if (!wanted[k]) return;
    const forms = formsOf((plain ?? compressed)!);
    const length = wanted[k + 1] ? segments[k + 1]!.first - first : undefined;
    parts.push({ names: staged ? [staged, ...forms] : forms, compressed, first, length });
  });
  return { name, parts, isWholeSeries: parts.length === segments.length, commit };
}

/**
 * The logs that have a file whose path matches, in the order of their numbers.
 * A segment also matches by the name that it had before it was compressed.
 */
export function logsThatMatch(
  stored: Iterable<StoredLog>,
  matches: (path: string) => boolean,
): ListedLog[] {
  const logs = [...stored].flatMap((log) => matchesIn(log, matches));
  if (logs.length < 2) return logs;
  const compare = byNumbers();
  const pathOf = ({ parts }: ListedLog): string => plainName(parts[0]!.names.at(-1)!);
  return logs.sort((a, b) => compare(pathOf(a), pathOf(b)));
}

function matchesIn(log: StoredLog, matches: (path: string) => boolean): ListedLog[] {
  const { file, segments, orphans } = log;
  const isSeries = (segments[0]?.first ?? Infinity) < MOST_POSITION;
  const files = (isSeries ? [file] : [file, ...segments])
    .flatMap(({ plain, compressed }) => [plain ?? [], compressed ?? []].flat())
    .filter(matches);
  const logs = files.map(logOfFile);
  if (isSeries) {
    const series = logOfSeries(
      log,
      ({ plain, compressed }) =>
        matches(plain ?? plainName(compressed!)) ||
        (compressed !== undefined && matches(compressed)),
    );
    if (series.parts.length > 0) logs.push(series);
  }
  if (logs.length > 0) return logs;
  // A set-aside file is read only when it is requested separately from its log.
  const sides = [...[file, ...segments].flatMap((one) => one.sides), ...orphans];
  return sides
    .filter(({ path }) => !basename(path).startsWith('.') && matches(path))
    .map(({ path }) => logOfFile(path));
}

/** Joins the segments of one log that were named one after another, and drops the second form of each. */
export function joinNamedSegments(logs: readonly ListedLog[]): ListedLog[] {
  const joined: (ListedLog & { parts: ListedPart[] })[] = [];
  const seen = new Set<string>();
  for (const log of logs) {
    const [last, part] = [joined.at(-1), log.parts[0]!];
    if (isOfNamedSegments(log) && seen.size === seen.add(part.names[0]!).size) continue;
    const follows =
      last?.name === log.name &&
      [last, log].every(isOfNamedSegments) &&
      last.parts.at(-1)!.first! < part.first!;
    if (follows) last.parts.push(part);
    else joined.push({ ...log, parts: [...log.parts] });
  }
  return joined;
}

/** Separates out the compressed files whose uncompressed form is also listed. */
export function withoutCopies(logs: readonly ListedLog[]): [logs: ListedLog[], copies: string[]] {
  const files = new Set(logs.filter((log) => !hasSegments(log)).map(({ name }) => name));
  const isCopy = (log: ListedLog): boolean =>
    !hasSegments(log) && log.name !== plainName(log.name) && files.has(plainName(log.name));
  return [logs.filter((log) => !isCopy(log)), logs.filter(isCopy).map(({ name }) => name)];
}
