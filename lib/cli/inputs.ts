// What the reading verbs read: files, rotated logs and globs, or a pipe, of CBOR or of text.
import { existsSync, statSync } from 'node:fs';
import { Option } from 'commander';
import {
  Dataset,
  openDataset,
  startsText,
  type DatasetInfo,
  type OpenOptions,
  type Records,
} from '..';
import type { RemoteLog } from '../remote';
import type * as Conversion from './conversion';
import { limitsOf, parseSize, type LimitFlags } from './flags';
import { counted, reportFailure, say, sayLost, UsageError } from './messages';
import { endWithReader } from './output';
import { isPipe, isRedirectedFile, openPipe, reopened, seekable, spool, type Pipe } from './pipes';
import { isUrl, openUrls, shownName } from './remote';
import { namesFormat, textFilesOf, type TextFlags } from './text';

const conversion = (): Promise<typeof Conversion> => import('./conversion.js');

export type InputFlags = Pick<OpenOptions, 'index' | 'offset'> &
  LimitFlags &
  TextFlags & { follow?: boolean };

export const FILES_HELP =
  'CBOR logs, JSON or text files, folders, globs, URLs, or - for standard input';

/** A local or a remote log. The verbs await every call, so both kinds work alike. */
export type Log = Dataset | RemoteLog;

export function offsetOption(): Option {
  return new Option(
    '--offset <bytes>',
    'skip a header of this many bytes before the CBOR data',
  ).argParser(parseSize);
}

export function indexModeOption(): Option {
  return new Option(
    '--index <mode>',
    "whether to trust a file's index (the default), verify it or ignore it",
  ).choices(['trust', 'verify', 'ignore']);
}

/** Text that is not UTF-8 does not stop a verb: it is replaced, and counted as a loss. */
export function openOptions(flags: InputFlags): OpenOptions {
  return { index: flags.index, offset: flags.offset, invalidUtf8: 'replace', ...limitsOf(flags) };
}

/** Opens all the inputs as one log. */
export async function openLog(names: string[], flags: InputFlags): Promise<Log> {
  if (!names.some(isUrl)) return openLocal(names, flags);
  if (namesFormat(flags))
    throw new UsageError('a URL must be a CBOR log; `curl -fsS URL | cborseek cat -` reads text');
  return openUrls(names, openOptions(flags));
}

export async function openLocal(names: string[], flags: InputFlags): Promise<Dataset> {
  return withOmissionsSaid(openDataset(await localFilesOf(names, flags), openOptions(flags)));
}

/**
 * Returns names that a dataset can open. With `follow`, temporary copies of text and pipes keep
 * growing.
 */
export async function localFilesOf(names: string[], flags: InputFlags): Promise<string[]> {
  const texts = names.includes('-') ? undefined : allTextFiles(names, flags);
  // A container runtime may have split a line across two files.
  if (texts && (flags.from === 'docker' || flags.from === 'cri') && !flags.follow)
    return [
      await (
        await conversion()
      ).convertedCopy({ name: names.join(' '), source: { files: texts } }, flags),
    ];
  const files: string[] = [];
  for (const name of texts ?? names) files.push(...(await asCbor(name, flags)));
  return files;
}

/** Returns the CBOR files to map for an input. Text and pipes are copied to temporary files. */
export async function asCbor(given: string, flags: InputFlags): Promise<string[]> {
  const name = reopened(given);
  if (isPipe(name)) return [await copyOfPipe(name, await pipeNamed(name, flags), flags)];
  const copies: string[] = [];
  for (const file of textFilesOf([name], flags)) {
    const { canGrow, convertedCopy, followedCopy } = await conversion();
    const input = {
      name: given === '-' ? given : file,
      source: { files: [file] },
      isPiped: given === '-',
    };
    copies.push(
      await (flags.follow && canGrow(file, flags)
        ? followedCopy(file, flags)
        : convertedCopy(input, flags)),
    );
  }
  return copies.length > 0 ? copies : [await seekable(name)];
}

function pipeNamed(name: string, flags: InputFlags): Promise<Pipe> {
  return openPipe(name, (start, hasEnded) => {
    if (flags.offset) return false;
    if (!namesFormat(flags)) return startsText(start, hasEnded);
    // Whatever the format, text does not start as CBOR's arrays and maps do.
    return start.length > 0 || hasEnded ? flags.from === 'cbor' || start[0]! >> 6 !== 2 : undefined;
  });
}

async function copyOfPipe(
  name: string,
  { holds, chunks }: Pipe,
  flags: InputFlags,
): Promise<string> {
  if (holds !== 'text') return spool(name, chunks, flags.follow && holds === 'cbor');
  const { convertedCopy, flowingCopy } = await conversion();
  return (flags.follow ? flowingCopy : convertedCopy)(
    { name, source: chunks, isPiped: true },
    flags,
  );
}

/** Returns the text files that the names match, or undefined if any name is something else. */
function allTextFiles(names: string[], flags: InputFlags): string[] | undefined {
  const files = names.map(reopened).some(isPipe) ? [] : textFilesOf(names.map(reopened), flags);
  return files.length > 0 ? files : undefined;
}

/** Replaces each glob that matches text files with the names of those files. */
export function withTextFilesNamed(names: string[], flags: InputFlags): string[] {
  return names.flatMap((name) => {
    const files = isOneFile(name) ? [] : textFilesOf([name], flags);
    return files.length > 0 ? files : name;
  });
}

export function withOmissionsSaid(log: Dataset, asOneLog = true): Dataset {
  const omissions = log.omissions();
  const older = omissions.filter(({ reason }) => reason === 'compressed' || reason === 'older');
  if (older.length > 0) {
    const range = new Set([older[0]!.path, older.at(-1)!.path]);
    const kind = older.every(({ reason }) => reason === 'compressed') ? 'compressed' : 'older';
    say(
      `left out ${counted(older.length, `${kind} segment`)}, ${[...range].join(' to ')}; name the log or its folder to read them`,
    );
  }
  for (const { path, reason } of omissions) {
    if (reason === 'unreadable') sayLost(`left out ${path}, a folder that cannot be read`);
    if (reason === 'duplicate' && asOneLog)
      say(`left out ${path}, which is another name or the compressed form of a file that is read`);
  }
  return log;
}

/** A log, the chunks of a CBOR pipe as they come, or pieces of whole records as they are converted. */
export type Flow =
  { log: Log } | { pipe: AsyncIterable<Buffer> } | { records: AsyncIterable<Uint8Array> };

/** As {@link openLog}, for a verb that needs each record once, in order. Then nothing is copied. */
export async function openFlow(names: string[], flags: InputFlags): Promise<Flow> {
  const [name] = names as [string];
  const files = allTextFiles(names, flags);
  if (files)
    return {
      records: (await conversion()).recordsIn(
        { name, source: { files }, isPiped: name === '-' },
        flags,
      ),
    };
  if (names.length > 1 || flags.offset || !isPipe(name) || isRedirectedFile(name))
    return { log: await openLog(names, flags) };

  endWithReader();
  const { holds, chunks } = await pipeNamed(name, flags);
  if (holds === 'text')
    return {
      records: (await conversion()).recordsIn({ name, source: chunks, isPiped: true }, flags),
    };
  return holds === 'cbor'
    ? { pipe: chunks }
    : { log: await openLog([await spool(name, chunks)], flags) };
}

/**
 * Calls `use` on each file in turn. A failure is reported, and the remaining files are still
 * processed.
 */
export async function forEachFile(
  names: string[],
  use: (file: string) => Promise<void>,
): Promise<void> {
  const attempt = (work: () => Promise<void>): Promise<void> => work().catch(reportFailure);
  for (const name of names) {
    await attempt(async () => {
      const isMany = isUrl(name) ? /^s3:/i.test(name) : !isOneFile(name);
      const files = !isMany ? [name] : isUrl(name) ? await remoteFilesOf(name) : filesOf(name);
      for (const file of files) await attempt(async () => use(await seekable(file)));
    });
  }
}

/** Throws unless the name is a single file. For a rotated log, "no such file" would be misleading. */
export function oneFile(name: string): string {
  if (isOneFile(name)) return name;
  const files = filesOf(name);
  throw new UsageError(
    `${name} stands for ${counted(files.length, 'file')}; name one, such as ${files[0]}`,
  );
}

export function isOneFile(name: string): boolean {
  return isUrl(name) || isPipe(name) || (existsSync(name) && !statSync(name).isDirectory());
}

async function remoteFilesOf(name: string): Promise<string[]> {
  const log = await openUrls([name], {});
  log.close();
  return log.files;
}

function filesOf(name: string): readonly string[] {
  const log = openDataset(name);
  const duplicates = log.omissions().filter(({ reason }) => reason === 'duplicate');
  const { files } = withOmissionsSaid(log, false);
  log.close();
  return [...files, ...duplicates.map(({ path }) => path)];
}

/** A log, and the inputs that open it. */
export interface NamedLog {
  name: string;
  inputs: string[];
}

/** Keeps together the segments of one log, which a shell names one by one. */
export function groupSegments(names: string[], flags: InputFlags): NamedLog[] {
  const groups: (NamedLog & { log: string })[] = [];
  for (const name of withTextFilesNamed(names, flags)) {
    const isFile = isOneFile(name) && !isUrl(name) && !isPipe(name);
    const mayBeSegment = isFile && names.length > 1 && textFilesOf([name], flags).length === 0;
    const log = mayBeSegment ? logOfFile(name, flags) : name;
    const last = groups.at(-1);
    if (log !== name && last?.log === log) Object.assign(last, { name: log }).inputs.push(name);
    else groups.push({ name, log, inputs: [name] });
  }
  return groups;
}

/** Lists the separate logs that the inputs contain. */
export function logsIn(names: string[], flags: InputFlags): NamedLog[] {
  return groupSegments(names, flags).flatMap((group) => {
    if (isOneFile(group.inputs[0]!)) return [group];
    const whole = withOmissionsSaid(openDataset(group.name, openOptions(flags)));
    const logs: (NamedLog & { log?: string })[] = [];
    for (const { file, segment } of whole.info().files) {
      if (segment && logs.at(-1)?.log === segment.log) logs.at(-1)!.inputs.push(file);
      else logs.push({ name: segment?.log ?? file, log: segment?.log, inputs: [file] });
    }
    whole.close();
    return logs.map(({ name, inputs }) => ({
      name,
      inputs: standsFor(name, inputs, flags) ? [name] : inputs,
    }));
  });
}

/**
 * Whether the log's name opens exactly these files. Opening by name keeps the log's positions, but
 * a glob may match only some segments.
 */
function standsFor(name: string, files: string[], flags: InputFlags): boolean {
  const log = openDataset(name, openOptions(flags));
  const own = log.files;
  log.close();
  return own.length === files.length && own[0] === files[0];
}

function logOfFile(file: string, flags: InputFlags): string {
  const dataset = openDataset(file, openOptions(flags));
  try {
    return dataset.logs()[0]!.name;
  } finally {
    dataset.close();
  }
}

/** Throws for a URL. It is used by the verbs that change their input or write beside it. */
export function localOnly(name: string): string {
  if (isUrl(name))
    throw new UsageError(`${shownName(name)} is a URL, and this verb takes local files`);
  return name;
}

/** Types a remote log as a local one, which is safe if the caller awaits every result. */
export function queried(log: Log | Records): Records {
  return log as Records;
}

/**
 * Finds missing segments. Segments that are named one by one open as plain files, so only their
 * names reveal a gap.
 */
function gapsIn(files: DatasetInfo['files']): Flaw[] {
  const ends = new Map<string, { inLog: number; position: number }>();
  return files.flatMap(({ file, items, segment, start }) => {
    if (!segment) return [];
    const before = ends.get(segment.log);
    ends.set(segment.log, { inLog: segment.first + items, position: start + items });
    const missing = before?.position === start ? segment.first - before.inLog : 0;
    return missing > 0
      ? { message: `${file}: no input has the ${counted(missing, 'record')} before it` }
      : [];
  });
}

/** A problem with an input, which a verb reports after it has read to the end. */
export interface Flaw {
  message: string;
  isLoss?: boolean;
  isTornTail?: boolean;
}

export function flawsOf(log: Log): Flaw[] {
  if (!(log instanceof Dataset)) return [];
  const { files } = log.info({ opened: true });
  const flaws = gapsIn(files);
  for (const { file, tornBytes, strayFrames, refusal, compression } of files) {
    const add = (flaw: string, kind?: Omit<Flaw, 'message'>): number =>
      flaws.push({ message: `${file}: ${flaw}`, ...kind });
    if (compression?.truncated) add(compression.advice!, { isLoss: true });
    if (refusal) add(`its index was not used, since ${refusal}; \`cborseek seal\` makes a new one`);
    if (strayFrames > 0)
      add(
        'the file consists of several joined files, so it was read with no index; `cborseek recover` rewrites it as one log',
      );
    if (tornBytes > 0)
      add(`skipped an unfinished last record of ${counted(tornBytes, 'byte')}`, {
        isLoss: true,
        isTornTail: true,
      });
  }
  return flaws;
}

export function reportFlaws(log: Log): void {
  for (const { message, isLoss } of flawsOf(log)) (isLoss ? sayLost : say)(message);
}
