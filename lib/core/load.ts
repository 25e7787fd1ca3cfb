import { join } from 'node:path';
import loadAddon from 'node-gyp-build';
import { CborseekError } from './errors';

/** The addon that was built here, or else the prebuilt one for this platform. */
export function loadNative(): Native.Addon {
  try {
    return loadAddon(join(__dirname, '..', '..')) as Native.Addon;
  } catch (error) {
    throw new CborseekError(
      'ERR_UNSUPPORTED',
      `cborseek has no binary that loads on ${process.platform}-${process.arch}. ` +
        'Install it from its git repository (npm install git+URL), which builds one from source. ' +
        'If this program is a bundle, keep cborseek out of it (esbuild: --external:cborseek)',
      {},
      { cause: error },
    );
  }
}
