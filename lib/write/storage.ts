// How existing logs are stored, for a writer that is to go on from them or to copy them.
import { MOST_SUMMARIZED } from '../codec/index-options';
import { core } from '../core/addon';
import { CborseekError, codeOf } from '../core/errors';
import { openSequence } from '../read/open';
import type { Sequence } from '../read/sequence';
import { writerSettings, type WriterOptions } from './options';

export interface Storage {
  readonly isSealed: boolean;
  /** Whether a checkpoint or a frame has given the rest. */
  readonly isSummed: boolean;
  readonly hasDictionary: boolean;
  /** The log's own values for the settings that the requested `index` leaves unset. */
  readonly index: Partial<Native.IndexRequest>;
}

/**
 * Returns `undefined` if the log is damaged or missing, which must not stop another from being
 * written.
 */
export function storageOfLog(file: string, index: Native.IndexRequest): Storage | undefined {
  let log: Sequence | undefined;
  try {
    log = openSequence(file);
    const { sealed, summedBytes, extensions } = log.info();
    return {
      isSealed: sealed,
      isSummed: summedBytes > 0,
      hasDictionary: extensions.includes('dictionary'),
      index: core.inheritIndex(log.handle.native, index),
    };
  } catch (error) {
    if (error instanceof CborseekError || codeOf(error) === 'ENOENT') return undefined;
    throw error;
  } finally {
    log?.close();
  }
}

/**
 * Returns writer options that keep the dictionary, summarized paths and word filters of any of
 * these files.
 */
export function storageOf(files: readonly string[]): WriterOptions {
  const { index } = writerSettings('', {}).files;
  const logs = files.flatMap((file) => storageOfLog(file, index) ?? []);
  const union = (name: 'summarize' | 'words'): string[] =>
    [...new Set(logs.flatMap((log) => log.index[name] ?? []))].slice(0, MOST_SUMMARIZED);
  const [summarize, words] = [union('summarize'), union('words')];
  const keepsNone = logs.length > 0 && logs.every((log) => log.index.summarize?.length === 0);
  return {
    dictionary: logs.some((log) => log.hasDictionary),
    summarize: summarize.length > 0 || keepsNone ? summarize : undefined,
    words: words.includes('') || (words.length > 0 && words),
  };
}
