// The options that say which records `query` and `count` are about.
import { InvalidArgumentError, type Command } from 'commander';
import {
  buildIndex,
  Diagnosis,
  openSequence,
  parseWhere,
  Printer,
  type AggregateSpec,
  type Explanation,
  type Query,
  type QuerySpec,
  type Records,
  type Sequence,
  type Where,
} from '../..';
import { parseCount, parseInteger, parsePositive, readingOf } from '../flags';
import { openLog, openFlow, openOptions, queried, reportFlaws, type Log } from '../inputs';
import { UsageError } from '../messages';
import { isPipe } from '../pipes';
import { untilCut } from '../printing';
import type { ReadingFlags } from '../reading';
import { sayDoubts } from './doubts';
import { filterFor, filtersRecords, type FilterFlags } from './filter';

export interface SelectionFlags extends ReadingFlags, FilterFlags {
  start?: number;
  end?: number;
  latestBy?: string;
  limit?: number;
  shard?: [number, number];
  threads?: number;
  explain?: boolean;
}

/** A shorter run of zeros is never treated as a hole in the file. */
const ZEROS = Buffer.alloc(32);
const NOT_ERASED: Where = { '': { $ne: {} } };

export function selectsRecords(command: Command): Command {
  return filtersRecords(command)
    .option('--latest-by <path>', 'keep only the last match for each value of this field')
    .option('--limit <n>', 'stop after n matches', parseCount)
    .option(
      '--start <position>',
      'start at this position, counted from 0; a negative one counts from the end',
      parseInteger,
    )
    .option('--end <position>', 'stop before this position', parseInteger)
    .option(
      '--shard <k/n>',
      'divide the records into n parts and read only part k, counted from 0',
      parseShard,
    )
    .optionsGroup('Execution:')
    .option(
      '--threads <n>',
      'the number of threads to use (default: one for each core)',
      parsePositive,
    )
    .option('--explain', 'print how many blocks the query would read and skip, without running it');
}

function parseShard(text: string): [number, number] {
  const [k, n] = /^(\d+)\/(\d+)$/.exec(text)?.slice(1).map(Number) ?? [];
  if (k !== undefined && n !== undefined && k < n) return [k, n];
  throw new InvalidArgumentError('Expected K/N with K from 0 to N-1, such as 0/4.');
}

/** A log to query, whose record 0 has the position `first` in the input. */
export interface Selection {
  log: Records;
  first: number;
  spec: Omit<QuerySpec, 'select' | 'omit' | 'missing'>;
  /** Collects warnings. Pass it only to the run whose result is printed. */
  diagnosis: Diagnosis;
}

export type Whole = Selection & { input: Log };

/** All the inputs as one log. */
export async function selectWhole(files: string[], flags: SelectionFlags): Promise<Whole> {
  return selectionOf(await openLog(files, flags), files, flags);
}

/** The logs that the inputs hold, each as its range of them all. */
export function eachLogOf<S extends Pick<Selection, 'spec'> & { input: Log }>(
  whole: S,
): (S & { name: string })[] {
  return whole.input
    .logs()
    .map(({ name, start, end }) => ({ ...whole, name, spec: { ...whole.spec, start, end } }));
}

/** Always returns a promise, since the `explain` of a remote log is asynchronous. */
export function explained(
  query: Pick<Query, 'explain'>,
  aggregate?: AggregateSpec | 'count',
): Promise<Explanation> {
  return Promise.resolve(query.explain(aggregate));
}

/**
 * Calls `use` on the inputs as one log, or on each piece of a pipe or of text as it comes. `use` returns the number
 * of its matches, and their total is returned.
 */
export async function selectInPieces(
  files: string[],
  flags: SelectionFlags,
  use: (selection: Selection) => Promise<number>,
  { readsTwice = false } = {},
): Promise<number> {
  const seeks =
    readsTwice || (flags.shard ?? flags.start ?? flags.end ?? flags.latestBy) !== undefined;
  const input = seeks ? { log: await openLog(files, flags) } : await openFlow(files, flags);
  if ('log' in input) {
    const selection = await selectionOf(input.log, files, flags);
    const matches = await use(selection);
    await sayDoubts(selection.diagnosis.doubts());
    if (!stoppedEarly(matches, flags)) reportFlaws(input.log);
    return matches;
  }

  // Printed as CBOR, each piece consists of whole, self-contained records.
  const splitter = new Printer({ format: 'cbor' });
  let spec: Selection['spec'] | undefined;
  const diagnosis = new Diagnosis();
  let [first, matches] = [0, 0];
  const take = async (pieces: Iterable<Uint8Array>): Promise<void> => {
    for (const piece of joined(pieces)) {
      const log = openPiece(piece, flags);
      spec ??= await specFor(log, flags);
      matches += await use({
        log,
        first,
        diagnosis,
        spec: { ...spec, limit: flags.limit && flags.limit - matches },
      });
      const { length } = log;
      // The diagnosis looks at the first piece again, if that is the only one.
      if (first > 0) log.close();
      first += length;
    }
  };
  for await (const chunk of 'pipe' in input ? input.pipe : input.records) {
    await take('pipe' in input ? splitter.logBytes(chunk) : [chunk]);
    if (matches === flags.limit) break;
  }
  if (matches !== flags.limit) await untilCut(() => take(splitter.end()));
  if (spec) await sayDoubts(diagnosis.doubts());
  return matches;
}

/** Whether `--limit` ended the reading before the end of the log, where its flaws would matter. */
export function stoppedEarly(
  matches: number,
  { limit, latestBy, sort, reverse }: SelectionFlags & { sort?: string[]; reverse?: boolean },
): boolean {
  return matches === limit && !(latestBy ?? sort ?? reverse);
}

/** Yields the pieces joined into one. If reading them throws, the pieces so far are yielded first. */
function* joined(pieces: Iterable<Uint8Array>): Generator<Uint8Array, void> {
  const taken: Uint8Array[] = [];
  try {
    for (const piece of pieces) taken.push(piece);
  } finally {
    if (taken.length > 0) yield taken.length === 1 ? taken[0]! : Buffer.concat(taken);
  }
}

/**
 * The printer has left out any hole, so the zeros that remain are records. An index frame keeps
 * them from being read as a hole.
 */
function openPiece(piece: Uint8Array, flags: SelectionFlags): Sequence {
  const hasZeros = Buffer.from(piece.buffer, piece.byteOffset, piece.length).includes(ZEROS);
  const bytes = hasZeros ? buildIndex(piece, { checksums: true }) : piece;
  return openSequence(bytes, { ...openOptions(flags), index: 'ignore' });
}

async function selectionOf(input: Log, files: string[], flags: SelectionFlags): Promise<Whole> {
  // The copy of a pipe is not sealed, but it is complete.
  const end = flags.end ?? (flags.shard && files.every(isPipe) ? input.end : undefined);
  const spec = await specFor(input, { ...flags, end });
  const log = queried(input);
  if (flags.latestBy !== undefined) await requireKey(log, flags.latestBy, flags);
  return { input, log, first: 0, spec, diagnosis: new Diagnosis() };
}

/** A record that lacks the key is kept, so a misspelt key would keep every duplicate. */
async function requireKey(log: Records, path: string, flags: SelectionFlags): Promise<void> {
  const hasAny = async (where: Where): Promise<boolean> =>
    (await log.query({ ...readingOf(flags), where, limit: 1 }).count()) > 0;
  // A filter would take a key such as `$id` for an operator, which a typed condition does not.
  const hasKey = path.startsWith('$') ? parseWhere(`${path}?`) : { [path]: { $exists: true } };
  if (!(await hasAny(hasKey)) && (await hasAny(NOT_ERASED)))
    throw new UsageError(
      `no record has the field ${path} of --latest-by; \`cborseek info --fields\` lists them`,
    );
}

async function specFor(log: Log | Records, flags: SelectionFlags): Promise<Selection['spec']> {
  const { latestBy, limit, start, end, shard, threads } = flags;
  return { ...(await filterFor(log, flags)), latestBy, limit, start, end, shard, threads };
}
