// Converts the inputs that are text, as `import` would. Only a run that has such an input loads this.
import { closeSync, existsSync, openSync, readSync } from 'node:fs';
import { convertJson, importJson, type ImportInput, type ImportResult, type JsonOptions } from '..';
import { growing } from './growing';
import { counted, failWith, say, sayLost } from './messages';
import { startsCompressed, temporaryFor } from './pipes';
import { withProgress } from './progress';
import { namesFormat, type TextFlags } from './text';

/** In a format of lines, the last record waits half a second for lines that may belong to it. */
const LAST_RECORD_MS = 600;

/** Files of text, or the chunks of a pipe. */
export interface TextInput {
  /** What the user calls it. */
  name: string;
  source: { files: string[] } | AsyncIterable<Buffer>;
  /**
   * Whether the input may be a service's output, where a line that is not JSON must not stop the
   * verb.
   */
  isPiped?: boolean;
}

function optionsFor({ source, isPiped }: TextInput, flags: TextFlags): JsonOptions {
  const { from, parse, timeZone, items, document, skipInvalid, maxDepth, maxItemBytes } = flags;
  const canKeep = !skipInvalid && !document && items === undefined && from !== 'cbor';
  return {
    ...{ from, parse, timeZone, items, document, skipInvalid, maxDepth, maxItemBytes },
    keepText: flags.keepText ?? (isPiped && canKeep),
    skipUnfinished: true,
    arrivalTimes: !('files' in source),
  };
}

/** Pieces of whole records, as they are converted. */
export async function* recordsIn(input: TextInput, flags: TextFlags): AsyncGenerator<Uint8Array> {
  try {
    sayFlaws(yield* convertJson(input.source, optionsFor(input, flags)), flags);
  } catch (error) {
    throw withAdvice(error, flags);
  }
}

/** Converts the input to a temporary log, and returns the log's name. */
export async function convertedCopy(input: TextInput, flags: TextFlags): Promise<string> {
  const file = temporaryFor(input.name);
  const options = { ...optionsFor(input, flags), summarize: [], atomic: true };
  const result = await withProgress(input.name, (task) =>
    importJson(input.source as ImportInput, file, { ...options, ...task }),
  ).catch((error: unknown) => Promise.reject(withAdvice(error, flags)));
  sayFlaws(result, flags);
  return file;
}

/** As {@link convertedCopy}, but the name is given at once, and the log grows as the text comes. */
export function flowingCopy(input: TextInput, flags: TextFlags, arrivalTimes = true): string {
  const file = temporaryFor(input.name);
  const options = { ...optionsFor(input, flags), arrivalTimes, mode: 'append' } as const;
  importJson(input.source, file, options).then((result) => sayFlaws(result, flags), failWith);
  return file;
}

/** As {@link flowingCopy}, for a file that may grow. It resolves once the copy has caught up. */
export function followedCopy(name: string, flags: TextFlags): Promise<string> {
  return new Promise((resolve) => {
    const wait = namesFormat(flags) ? LAST_RECORD_MS : 0;
    const source = growing(name, () => void setTimeout(resolve, wait, file));
    const file = flowingCopy({ name, source, isPiped: true }, flags, false);
  });
}

/** Nothing is appended to a file that is compressed or rotated away, or to one JSON array. */
export function canGrow(file: string, { items }: TextFlags): boolean {
  const live = file.replace(/[.-]\d[\d_T-]*$/, '');
  if (live !== file && existsSync(live)) return false;
  const [descriptor, start] = [openSync(file, 'r'), Buffer.alloc(256)];
  readSync(descriptor, start);
  closeSync(descriptor);
  return (
    !startsCompressed(start) && items === undefined && !/^\s*\[\s*[{\]]/.test(start.toString())
  );
}

function withAdvice(error: unknown, flags: TextFlags): Error {
  const failure = error as NodeJS.ErrnoException;
  const isByLine =
    !flags.document && flags.items === undefined && !flags.keepText && !flags.skipInvalid;
  if (failure.code === 'ERR_BAD_JSON' && isByLine)
    failure.message += '; --keep-text reads such a line as text, and --skip-invalid leaves it out';
  return failure;
}

/** Says what a conversion has skipped, or could not read as it was asked to. */
export function sayFlaws(
  { records, skipped, problems, keptAsText, replacedLines }: ImportResult,
  { from, parse, items }: { from?: string; parse?: string; items?: string },
): void {
  for (const problem of problems) say(problem);
  const units: Partial<Record<string, string>> = { cbson: 'document', cbor: 'item' };
  const unit = units[from ?? ''] ?? (items === undefined ? 'line' : 'value');
  if (skipped > 0) sayLost(`skipped ${counted(skipped, unit)}`);
  if (replacedLines)
    say(
      `U+FFFD replaces the bytes that are not UTF-8 in ${counted(replacedLines, 'line')}; if the text is Latin-1, \`iconv -f WINDOWS-1252 -t UTF-8\` converts it`,
    );
  const hasFormat = parse !== undefined || ![undefined, 'json', 'ndjson'].includes(from);
  if (hasFormat && records > 0 && keptAsText === records)
    say(
      `no line matches ${from ? `--from ${from}` : 'the pattern of --parse'}, so each is a record { text }`,
    );
}
