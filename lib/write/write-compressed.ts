import { existsSync } from 'node:fs';
import { atExit } from '../core/exit';
import { alreadyExists, temporaryPath } from '../files/atomic-file';
import { removeIfPresent } from '../files/files';
import { compress } from './compress/compress';
import { compressionSettings, type CompressOptions } from './compress/options';

/** @internal Makes a compressed file of the plain one that `write` makes, or replaces, under a hidden name. */
export async function writeCompressed<T>(
  path: string,
  options: CompressOptions,
  write: (plain: string) => Promise<T>,
): Promise<T> {
  compressionSettings(options);
  if (!options.overwrite && existsSync(path)) throw alreadyExists(path);
  const plain = temporaryPath(`${path}.plain`);
  const result = await write(plain);
  const cancelExit = atExit(() => removeIfPresent(plain));
  try {
    await compress(plain, path, options);
    return result;
  } finally {
    cancelExit();
    removeIfPresent(plain);
  }
}
