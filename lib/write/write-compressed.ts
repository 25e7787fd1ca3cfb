import { existsSync } from 'node:fs';
import { succeeds } from '../core/errors';
import { atExit } from '../core/exit';
import { removeIfPresent } from '../files/files';
import { type AtomicOptions } from '../logs/atomic-file';
import { alreadyExists } from '../files/system-errors';
import { sidePath } from '../logs/names';
import { compress } from './compress/compress';
import { compressionSettings, type CompressOptions } from './compress/options';

/** @internal Makes a compressed file of the plain one that `write` makes, or replaces, under a hidden name. */
export async function writeCompressed<T>(
  path: string,
  options: CompressOptions,
  write: (plain: string) => Promise<T>,
  divert?: AtomicOptions['divert'],
): Promise<T> {
  compressionSettings(options);
  if (!options.overwrite && existsSync(path)) throw alreadyExists(path);
  const plain = sidePath(path, 'plainContent');
  const result = await write(plain);
  const cancelExit = atExit(() => removeIfPresent(plain));
  try {
    await compress(plain, divert?.() ?? path, options);
    return result;
  } finally {
    cancelExit();
    // The next attempt, or an erasure, clears one that stays.
    succeeds(() => removeIfPresent(plain));
  }
}
