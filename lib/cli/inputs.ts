// What the reading verbs read: files, rotated logs and globs, or a pipe.
import {
  createReadStream,
  createWriteStream,
  existsSync,
  mkdtempSync,
  rmSync,
  statSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Option } from 'commander';
import { Dataset, openDataset, type DatasetInfo, type OpenOptions, type Records } from '..';
import type { RemoteLog } from '../remote';
import { limitsOf, parseSize, type LimitFlags } from './flags';
import {
  counted,
  failWith,
  Interrupted,
  nameInMessages,
  reportFailure,
  say,
  sayLost,
  STOP_SIGNALS,
  UsageError,
} from './messages';
import { endWithReader } from './output';
import { downloadUrl, isUrl, openUrls, shownName } from './remote';

export type InputFlags = Pick<OpenOptions, 'index' | 'offset'> & LimitFlags;

export const FILES_HELP = 'files, folders, globs, rotated logs or URLs, or - for standard input';

/** All that the verbs ask of either is awaited. */
export type Log = Dataset | RemoteLog;

/** A frame, or a skippable one, with which pzstd starts. In hexadecimal, and each as far as the bytes go. */
const ZSTD_START = /^(?:28(?:b5(?:2f(?:fd)?)?)?|5.(?:2a(?:4d(?:18)?)?)?)?$/;
const MAGIC_BYTES = 4;

export function offsetOption(): Option {
  return new Option(
    '--offset <bytes>',
    'where the CBOR starts, after a header of your own',
  ).argParser(parseSize);
}

export function indexModeOption(): Option {
  return new Option('--index <mode>', "what to do with a file's index (default: trust)").choices([
    'trust',
    'verify',
    'ignore',
  ]);
}

/** Text that is not UTF-8 does not stop a verb: it is replaced, and counted as a loss. */
export function openOptions(flags: InputFlags): OpenOptions {
  return { index: flags.index, offset: flags.offset, invalidUtf8: 'replace', ...limitsOf(flags) };
}

export function isPipe(name: string): boolean {
  const status =
    name === '-' || isUrl(name) ? undefined : statSync(name, { throwIfNoEntry: false });
  return (
    name === '-' || Boolean(status?.isFIFO() || status?.isCharacterDevice() || status?.isSocket())
  );
}

function readPipe(name: string): AsyncIterable<Buffer> {
  if (name !== '-') return createReadStream(name);
  if (process.stdin.isTTY) throw new UsageError('standard input is a terminal; name a file');
  return process.stdin;
}

/** The name of a file that goes when the process ends. */
function temporaryFor(name: string): string {
  const folder = mkdtempSync(join(tmpdir(), 'cborseek-'));
  process.once('exit', () => rmSync(folder, { recursive: true, force: true }));
  for (const signal of STOP_SIGNALS) process.once(signal, () => failWith(new Interrupted(signal)));

  const file = join(folder, 'pipe');
  nameInMessages(file, name === '-' ? 'standard input' : shownName(name));
  return file;
}

async function spool(name: string, chunks: AsyncIterable<Buffer>): Promise<string> {
  const file = temporaryFor(name);
  const { pipeline } = process.getBuiltinModule('node:stream/promises');
  await pipeline(chunks, createWriteStream(file));
  return file;
}

/** A name under which this input can be mapped. */
export async function seekable(name: string): Promise<string> {
  if (!isUrl(name)) return isPipe(name) ? spool(name, readPipe(name)) : name;
  const file = temporaryFor(name);
  await downloadUrl(name, file);
  return file;
}

/** All the inputs as one log. */
export async function openLog(names: string[], flags: InputFlags): Promise<Log> {
  return names.some(isUrl) ? openUrls(names, openOptions(flags)) : openLocal(names, flags);
}

export async function openLocal(names: string[], flags: InputFlags): Promise<Dataset> {
  const files: string[] = [];
  for (const name of names) files.push(await seekable(name));
  return withOmissionsSaid(openDataset(files, openOptions(flags)));
}

function withOmissionsSaid(log: Dataset, asOneLog = true): Dataset {
  const omissions = log.omissions();
  const compressed = omissions.filter(({ reason }) => reason === 'compressed');
  if (compressed.length > 0) {
    const range = new Set([compressed[0]!.path, compressed.at(-1)!.path]);
    say(
      `left out ${counted(compressed.length, 'compressed segment')}, ${[...range].join(' to ')}; name the log or its folder to read them`,
    );
  }
  for (const { path, reason } of omissions) {
    if (reason === 'unreadable') sayLost(`left out ${path}, a folder that cannot be read`);
    if (reason === 'duplicate' && asOneLog)
      say(`left out ${path}, which is another name or the compressed form of a file that is read`);
  }
  return log;
}

/** As {@link openLog}, but a lone pipe of plain CBOR is left to be read as it comes. */
export async function openLogOrPipe(
  names: string[],
  flags: InputFlags,
): Promise<{ log: Log } | { pipe: AsyncIterable<Buffer> }> {
  const [name] = names as [string];
  if (names.length > 1 || flags.offset || !isPipe(name))
    return { log: await openLog(names, flags) };

  endWithReader();
  const rest = readPipe(name)[Symbol.asyncIterator]();
  let first = Buffer.alloc(0);
  for (let next; first.length < MAGIC_BYTES && startsAsZstd(first);) {
    if ((next = await rest.next()).done) break;
    first = Buffer.concat([first, next.value]);
  }
  async function* chunks(): AsyncGenerator<Buffer, void> {
    try {
      yield first;
      yield* { [Symbol.asyncIterator]: () => rest };
    } finally {
      // An open pipe would keep the process waiting.
      await rest.return?.();
    }
  }
  const compressed = first.length >= MAGIC_BYTES && startsAsZstd(first);
  return compressed
    ? { log: await openLog([await spool(name, chunks())], flags) }
    : { pipe: chunks() };
}

function startsAsZstd(bytes: Buffer): boolean {
  return ZSTD_START.test(bytes.toString('hex', 0, MAGIC_BYTES));
}

/** For verbs that take each file on its own. One that fails is reported, and the rest go on. */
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

/** For verbs that take one file, of which "no such file" would be puzzling for a rotated log. */
export function oneFile(name: string): string {
  if (isOneFile(name)) return name;
  const files = filesOf(name);
  throw new UsageError(
    `${name} stands for ${counted(files.length, 'file')}; name one, such as ${files[0]}`,
  );
}

function isOneFile(name: string): boolean {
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

/** The logs that an input stands for. The segments of a rotated one stay together. */
export function logsIn(name: string): string[] {
  if (isOneFile(name)) return [name];
  const log = withOmissionsSaid(openDataset(name));
  const logs = log.files.map((file) => file.replace(/\.\d{16}(\.[^./\\]*?)?(\.zst)?$/, '$1'));
  log.close();
  return [...new Set(logs)];
}

/** For the verbs that change their input, or write beside it. */
export function localOnly(name: string): string {
  if (isUrl(name))
    throw new UsageError(`${shownName(name)} is a URL, and this verb takes local files`);
  return name;
}

/** Its `query`, for callers that await all they ask. */
export function queried(log: Log | Records): Records {
  return log as Records;
}

/** Segments among other inputs are read as any files are, so only their names show that one is missing. */
function reportGaps(files: DatasetInfo['files']): void {
  const ends = new Map<string, number>();
  for (const { file, items, segment, start } of files) {
    if (!segment) continue;
    const { log, first } = segment;
    const missing = first - (ends.get(log) ?? first);
    // Where the names give the positions, a read that meets a gap fails.
    if (missing > 0 && start !== first)
      say(`${file}: no input has the ${counted(missing, 'record')} before it`);
    ends.set(log, first + items);
  }
}

/** Says what a verb that has read to the end could not show, or should not have. */
export function reportFlaws(log: Log): void {
  if (!(log instanceof Dataset)) return;
  const { files } = log.info({ opened: true });
  reportGaps(files);
  for (const { file, tornBytes, strayFrames, refusal, compression } of files) {
    if (compression?.truncated) sayLost(`${file}: ${compression.advice}`);
    if (refusal)
      say(`${file}: its index was not used, since ${refusal}; \`cborseek seal\` makes a new one`);
    if (strayFrames > 0)
      say(
        `${file}: it is several joined files, and so was read with no index; \`cborseek recover\` makes it one`,
      );
    if (tornBytes > 0)
      sayLost(`${file}: skipped an unfinished last record of ${counted(tornBytes, 'byte')}`);
  }
}
