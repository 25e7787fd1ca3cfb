// The C++ files of the addon. Run with gyp's name for an OS, it prints those to compile there.
import { readdirSync } from 'node:fs';
import { sep } from 'node:path';
import { fileURLToPath } from 'node:url';

export const root = fileURLToPath(new URL('..', import.meta.url));

/** The C++ sources and headers under a folder, relative to the root and with forward slashes. */
export function cppFiles(folder) {
  return readdirSync(root + folder, { recursive: true })
    .filter((name) => /\.[ch]pp$/.test(name))
    .map((name) => `${folder}/${name.replaceAll(sep, '/')}`)
    .sort();
}

export function nativeSources(windows) {
  const foreign = windows ? '_posix.cpp' : '_windows.cpp';
  return cppFiles('native').filter((file) => file.endsWith('.cpp') && !file.endsWith(foreign));
}

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  console.log(nativeSources(process.argv[2] === 'win').join('\n'));
}
