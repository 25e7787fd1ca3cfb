import { InvalidArgumentError, type Command } from 'commander';
import { Dataset, encode, openDocument, openSequence, type Cursor } from '../..';
import type { RemoteLog } from '../../remote';
import { documentOption, parseInteger, readingOf } from '../flags';
import { asCbor, oneFile, openLog, openOptions } from '../inputs';
import { counted, UsageError } from '../messages';
import { printOptions, withOutput } from '../printing';
import { withReadingOptions, type ReadingFlags } from '../reading';
import { shownName } from '../remote';
import { examples } from '../verbs';

interface Flags extends ReadingFlags {
  document?: boolean;
}

export function define(command: Command): void {
  command
    .summary('print one record or field')
    .description('Print the record at a position, or one field of that record.')
    .argument('<file>', 'a file, a glob, a rotated log or a URL, or - for standard input')
    .argument(
      '[index]',
      'the position of the record, counted from 0; a negative one counts from the end',
    )
    .argument(
      '[path]',
      'the field to print, as a dotted path (http.status) or a JSON Pointer (/tags/0)',
    )
    .addOption(documentOption().helpGroup('Input:'));
  withReadingOptions(command)
    .addHelpText(
      'after',
      examples(
        'cborseek get events.cbor 199999',
        'cborseek get events.cbor -1 http.status',
        'cborseek get --document map.cbor /features/0/properties',
      ),
    )
    .action(get);
}

function get(
  file: string,
  first: string | undefined,
  second: string | undefined,
  flags: Flags,
): Promise<void> {
  if (flags.document && second !== undefined)
    throw new UsageError('a document has no records, so --document takes a path and no index');
  const position = flags.document ? undefined : positionOf(first);
  const path = (flags.document ? first : second) ?? '';

  return withOutput(printOptions(flags), async (output) => {
    const root =
      position === undefined
        ? openDocument((await asCbor(oneFile(file), flags))[0]!, openOptions(flags)).root
        : await record(file, position, flags);
    const value = /^\$(time|level|message)\b/.test(path)
      ? inRole(root, path, flags)
      : root.path(path);
    const holder = position === undefined ? 'the document' : `record ${position}`;
    if (!value) throw new Error(`${shownName(file)}: ${holder} has nothing at ${path}`);
    await output.send(output.printer.cursor(value));
  });
}

/** Reads `$time`, `$level` or `$message` through a query, since a cursor cannot resolve them. */
function inRole(record: Cursor, path: string, flags: Flags): Cursor | undefined {
  const query = openSequence(encode(record), { index: 'ignore' }).query({
    select: { value: path },
    ...readingOf(flags),
  });
  const [row] = query.encoded();
  return openDocument(row!.bytes).root.get('value');
}

function positionOf(index = ''): number {
  try {
    return parseInteger(index);
  } catch (error) {
    if (!(error instanceof InvalidArgumentError)) throw error;
    throw new UsageError(
      'give the index of a record, such as 0 or -1, before any path; or use --document',
    );
  }
}

async function fetched(log: RemoteLog, position: number): Promise<Cursor | undefined> {
  const start = position < 0 ? log.end + position : position;
  if (position < 0 && start < log.start) return undefined;
  for await (const { bytes } of log.query({ start, end: start + 1 }).encoded())
    return openSequence(bytes, { index: 'ignore' }).cursor(0);
  return undefined;
}

async function record(file: string, position: number, flags: Flags): Promise<Cursor> {
  const log = await openLog([file], flags);
  const cursor = log instanceof Dataset ? log.cursor(position) : await fetched(log, position);
  if (cursor) return cursor;
  const from = log.start > 0 ? `, from position ${log.start} on` : '';
  throw new Error(
    `${shownName(file)}: no record ${position}; it has ${counted(log.length, 'record')}${from}`,
  );
}
