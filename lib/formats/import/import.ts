import { existsSync, statSync, writeFile } from 'node:fs';
import { promisify } from 'node:util';
import { indexRequest } from '../../codec/index-options';
import type { EncodeOptions } from '../../codec/options';
import { flag, invalidArgument, oneOf } from '../../core/arguments';
import { freeSetAsidePath, writeAtomically, type AtomicOptions } from '../../logs/atomic-file';
import { pathOf, type FileName } from '../../files/file-name';
import { makeFolderOf } from '../../files/folder';
import { sharedPermissions } from '../../files/permissions';
import { isRotated } from '../../logs/folder';
import { isCompressedName } from '../../logs/names';
import { checkOptionNames, type OptionNames } from '../../core/option-names';
import { TASK_OPTIONS } from '../../core/task-options';
import type { CompressionOptions } from '../../write/compress/options';
import { writeCompressed } from '../../write/write-compressed';
import { CborseekError, codeOf } from '../../core/errors';
import { core } from '../../core/addon';
import { fileModeOf, LOG_OPTIONS, type WriterOptions } from '../../write/options';
import { Setbacks } from '../../write/warnings';
import { openWriter } from '../../write/create';
import type { Writer } from '../../write/writer';
import type { CreateConverter, Feeding, FeedOptions, ItemSink } from './feed';
import { convertersFor } from './formats';
import { resolveInputs, type ImportInput, type Input } from './input';
import { JSON_OPTIONS, type JsonOptions } from './options';
import { convertAll, type ImportResult } from './pass';

/**
 * How an import writes its log. It has the writer's options, except those for encoding JavaScript
 * values.
 */
export interface ImportOptions
  extends Omit<WriterOptions, keyof EncodeOptions | 'arena'>, FeedOptions {
  /** How to compress an output whose name ends in `.zst`. */
  compression?: CompressionOptions | undefined;
}

/** Options for {@link importJson}. */
export interface ImportJsonOptions extends ImportOptions, JsonOptions {}

/** @internal */
export const IMPORT_OPTIONS: OptionNames<
  ImportOptions & Pick<JsonOptions, 'skipInvalid' | 'maxDepth' | 'maxItemBytes'>
> = {
  skipInvalid: true,
  maxDepth: true,
  maxItemBytes: true,
  compression: true,
  stop: true,
  stopWaiting: true,
  ...LOG_OPTIONS,
  ...TASK_OPTIONS,
};

/**
 * Converts JSON, text logs or another producer's CBOR to a sealed log, and resolves to the counts.
 * It takes linear time and the memory of one record.
 *
 * An import normally writes all of its records or none. There are two exceptions, unless `atomic`
 * is set. A stream that is appended or rotated is written as it arrives, and the records before a
 * bad line in a pipe are kept.
 *
 * @throws `EEXIST` if the output exists and `mode` is `'create'`.
 * @throws `ERR_BAD_JSON` if JSON input is not valid, unless `skipInvalid` or `keepText` is set.
 * @throws `ERR_LIMIT` if a record exceeds `maxDepth` or `maxItemBytes`.
 * @example
 * ```js
 * import { importJson } from 'cborseek';
 *
 * const { records } = await importJson('events.ndjson', 'imported.cbor');
 * console.log(records); // 1000
 * ```
 */
export async function importJson(
  input: ImportInput,
  output: FileName,
  options: ImportJsonOptions = {},
): Promise<ImportResult> {
  checkOptionNames('importJson', options, { ...JSON_OPTIONS, ...IMPORT_OPTIONS });
  return importWith(input, output, options, convertersFor(options));
}

type Options = ImportOptions & Pick<JsonOptions, 'document' | 'skipInvalid' | 'from'>;
/** All the inputs together. */
type Whole = Pick<Input, 'size' | 'permissions'> & Pick<AtomicOptions, 'divert'>;
/** Converts the whole input into a sink. */
type Pass = (sink: ItemSink, pace?: Feeding['pace']) => Promise<ImportResult>;

/** @internal An import from any format that has a converter. */
export async function importWith(
  source: ImportInput,
  output: FileName,
  options: Options,
  createConverter: CreateConverter,
): Promise<ImportResult> {
  const path = pathOf(output, 'output');
  const inputs = resolveInputs(source, options.from === 'cbor');
  // Creating a converter checks the options before any file is touched.
  createConverter(() => undefined, { name: '' });
  if (options.document && inputs.length > 1)
    throw invalidArgument(
      'the input of a document',
      'one file',
      inputs.map(({ name }) => name),
    );
  for (const one of inputs) refuseConflicts(one, path, options);
  options.signal?.throwIfAborted();

  const size = inputs.reduce((total, one) => total + (one.size ?? NaN), 0);
  const input = {
    size: Number.isNaN(size) ? undefined : size,
    permissions: sharedPermissions(inputs.map(({ permissions }) => permissions)),
  };
  const continues = options.mode === 'append' || Boolean(options.rotate);
  const feeding = { ...options, isLive: continues && input.size === undefined && !options.atomic };
  const pass: Pass = (sink, pace) =>
    convertAll(inputs, input.size ?? 0, { ...feeding, pace }, createConverter, sink);
  if (continues) return writeLog(input, path, options, pass);
  const keepsPart = inputs.some(({ isPipe }) => isPipe) && !options.atomic && !options.document;
  return keepsPart ? keepingPart(input, path, options, pass) : writeNew(input, path, options, pass);
}

function writeNew(input: Whole, path: string, options: Options, pass: Pass): Promise<ImportResult> {
  if (!isCompressedName(path)) return writeWhole(input, path, options, pass);
  const { signal, onProgress, compression, mode } = options;
  const { divert, ...undiverted } = input;
  return writeCompressed(
    path,
    { ...compression, overwrite: mode === 'overwrite', signal, onProgress },
    (plain) => writeWhole(undiverted, plain, { ...options, mode: 'overwrite' }, pass),
    divert,
  );
}

/** A pipe cannot be read again, so the records before a failure are kept. They replace no file. */
async function keepingPart(
  input: Whole,
  path: string,
  options: Options,
  pass: Pass,
): Promise<ImportResult> {
  let records = 0;
  let failure: Error | undefined;
  let aside: string | undefined;
  const untilFailure: Pass = (sink) =>
    pass((items, count) => {
      sink(items, count);
      records += count;
    }).catch((error: Error) => {
      if (records === 0 || options.signal?.aborted) throw error;
      failure = error;
      if (existsSync(path) || showsDamage(error))
        aside = freeSetAsidePath(path, 'partial', records);
      return { records, skipped: 0, problems: [] };
    });
  const result = await writeNew({ ...input, divert: () => aside }, path, options, untilFailure);
  if (!failure) return result;
  failure.message += `; the ${records === 1 ? 'record before it is' : `${records} records before it are`} in ${aside ?? path}`;
  if (showsDamage(failure)) failure.message += ', and may be damaged';
  throw failure;
}

/** Whether earlier records may be damaged too, since a checksum follows the data that it covers. */
function showsDamage(error: Error): boolean {
  return ['ERR_DAMAGED', 'ERR_BAD_INDEX', 'ERR_BAD_COMPRESSION'].includes(codeOf(error) as string);
}

function refuseConflicts(input: Input, path: string, options: Options): void {
  oneOf('mode', options.mode ?? 'create', ['create', 'append', 'overwrite']);
  if (options.document && (options.mode === 'append' || options.rotate || options.dictionary)) {
    const reason = 'appending, rotation and a dictionary are for logs, not for a document';
    throw new CborseekError('ERR_INVALID_ARGUMENT', reason);
  }
  if (input.name === '' || !existsSync(path)) return;
  const [from, to] = [statSync(input.name, { bigint: true }), statSync(path, { bigint: true })];
  if (from.dev === to.dev && from.ino === to.ino)
    throw invalidArgument('output', 'another file than the input', path);
}

async function writeLog(
  input: Whole,
  path: string,
  options: Options,
  pass: Pass,
): Promise<ImportResult> {
  const { mode, rotate, flushMs = 0 } = options;
  // A stream cannot be read again, so what it adds to a log is kept as it comes.
  const atomic =
    options.atomic === true || input.size !== undefined || !(mode === 'append' || rotate);
  const setbacks = new Setbacks();
  const open = (settings: Options, atomic: boolean): Writer =>
    openWriter(path, atomic ? settings : { ...settings, flushMs }, {
      onSetback: options.onError ?? setbacks.note,
      within: input.permissions,
      divert: input.divert,
      atomic,
    });
  // The first records of a stream replace an old log in a commit, and the rest are appended.
  let isReplacing = !atomic && mode === 'overwrite' && (existsSync(path) || isRotated(path));
  let writer = open(options, atomic || isReplacing);
  const replaceOnceWritten = async (): Promise<void> => {
    if (!isReplacing || writer.length === 0) return;
    isReplacing = false;
    await writer.commit();
    writer = open({ ...options, mode: 'append' }, false);
  };
  try {
    const result = await pass(
      (items, count) => writer.writeEncoded(items, count),
      replaceOnceWritten,
    );
    // An input that was stopped before its first record is not known to be empty.
    const wasStopped = options.stop?.aborted || options.stopWaiting?.aborted;
    const replaces = isReplacing && (writer.length > 0 || !wasStopped);
    isReplacing = false;
    await (atomic || replaces ? writer.commit() : writer.closeAsync());
    // A job that has committed has succeeded, and running it again would double its records.
    if (!atomic) setbacks.throwFirst();
    return result;
  } finally {
    // The records before a failure are kept, also if they came in the first chunk.
    await (isReplacing && writer.length > 0 ? writer.commit() : writer.closeAsync());
  }
}

function writeWhole(
  input: Whole,
  path: string,
  options: Options,
  pass: Pass,
): Promise<ImportResult> {
  if (!options.document) return writeLog(input, path, options, pass);
  const replace = options.mode === 'overwrite';
  const within = input.permissions;
  const request = indexRequest('document', options);
  const fileMode = fileModeOf(options);
  if (flag('mkdir', options.mkdir)) makeFolderOf(path);
  return writeAtomically(path, { replace, within, fileMode }, async ({ descriptor }) => {
    let data: Uint8Array = new Uint8Array();
    const result = await pass((item) => (data = item));
    const { frame } = core.indexBytes(data, request, 0);
    for (const part of [data, new Uint8Array(frame)]) await promisify(writeFile)(descriptor, part);
    return result;
  });
}
