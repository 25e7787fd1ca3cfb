import { join } from 'node:path';
import loadAddon from 'node-gyp-build';
import { CborseekError } from './errors';

/** The addon that was built here, or else the prebuilt one for this platform. */
export function loadNative(): Native.Addon {
  // In earlier ones a descriptor may be Deno's own number, and so name another file to the system.
  if (/^(1\.|2\.[0-7]\.)/.test(process.versions.deno ?? ''))
    throw new CborseekError('ERR_UNSUPPORTED', 'cborseek needs Deno 2.8 or later');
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
