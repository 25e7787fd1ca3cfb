// One pass over all the inputs of an import.
import { dirname } from 'node:path';
import { CborseekError, codeOf } from '../../core/errors';
import {
  feed,
  MOST_PROBLEMS,
  type CreateConverter,
  type Feeding,
  type FeedOptions,
  type ItemSink,
} from './feed';
import type { Input } from './input';

/** The counts of what an import wrote and skipped. */
export interface ImportResult {
  /** The number of records that this import added. */
  records: number;
  /**
   * The number of lines, items or C-BSON documents that were skipped. The lost end of an input
   * counts as one.
   */
  skipped: number;
  /** Messages that say what was wrong with the first ten skipped items. */
  problems: string[];
  /** The number of lines that became `{ text }`. They count as records, not as skipped. */
  keptAsText?: number;
  /**
   * The number of lines that did not match a line-based format, and were added to the previous
   * record.
   */
  joinedLines?: number;
  /**
   * The number of lines of a line-based format in which U+FFFD replaced bytes that are not UTF-8.
   */
  replacedLines?: number;
}

/** @internal Each input has a converter of its own. `total` is their size, for progress. */
export async function convertAll(
  inputs: Input[],
  total: number,
  options: Feeding,
  createConverter: CreateConverter,
  sink: ItemSink,
): Promise<ImportResult> {
  const result: ImportResult = { records: 0, skipped: 0, problems: [] };
  let done = 0;
  for (const [number, input] of inputs.entries()) {
    const next = inputs[number + 1];
    const converter = createConverter(
      (items, count) => {
        sink(items, count);
        result.records += count;
      },
      { ...input, isContinued: next && dirname(next.name) === dirname(input.name) },
    );
    const onProgress: FeedOptions['onProgress'] = ({ bytes }) =>
      options.onProgress?.({ bytes: done + bytes, total });
    const damage = await feed(input, converter, { ...options, onProgress }).catch(
      (error: unknown) => {
        throw namingCsv(error, input.name);
      },
    );
    const tally = converter.tally();
    if (result.records === 0 && tally.skipped > 0 && NAMED_AS_CSV.test(input.name))
      throw csvRefusal(input.name);
    done += input.size ?? 0;

    const named = (problem: string): string =>
      inputs.length > 1 && !problem.startsWith(input.name) ? `${input.name}: ${problem}` : problem;
    const problems = [...(damage ? [damage.message] : []), ...tally.problems].map(named);
    result.problems = [...result.problems, ...problems].slice(0, MOST_PROBLEMS);
    result.skipped += tally.skipped + (damage ? 1 : 0);
    for (const name of ['keptAsText', 'joinedLines', 'replacedLines'] as const)
      if (tally[name] !== undefined) result[name] = (result[name] ?? 0) + tally[name];
    if (options.stop?.aborted) break;
  }
  return result;
}

const NAMED_AS_CSV = /\.[ct]sv(?:\.gz|\.zst)?$/i;

function csvRefusal(file: string, cause?: unknown): Error {
  const reason =
    'this is CSV; `duckdb -jsonlines -c "FROM \'FILE\'" | cborseek import - LOG` converts it';
  return new CborseekError('ERR_UNSUPPORTED', reason, { file }, { cause });
}

function namingCsv(error: unknown, file: string): unknown {
  return codeOf(error) === 'ERR_BAD_JSON' && NAMED_AS_CSV.test(file)
    ? csvRefusal(file, error)
    : error;
}
