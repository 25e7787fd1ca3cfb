// The C++ files of the addon. Run with gyp's name for an OS, it prints those to compile there.
import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join, posix, sep } from 'node:path';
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

export function packageFolder(name) {
  return dirname(createRequire(import.meta.url).resolve(`${name}/package.json`));
}

/** What clang needs to compile the core outside gyp. */
export function coreFlags() {
  const zstd = join(packageFolder('zstd-napi'), 'deps/zstd/lib');
  const xxhash = dirname(createRequire(import.meta.url).resolve('xxhash-addon'));
  const headers = [zstd, xxhash, join(packageFolder('re2'), 'vendor')];
  return [
    '-std=c++20',
    '-Inative',
    ...headers.flatMap((folder) => ['-isystem', folder]),
    '-DXXH_NAMESPACE=ZSTD_',
  ];
}

/** What it needs for the binding besides. */
export function bindingFlags() {
  return [
    ...['-DNAPI_VERSION=8', '-DNAPI_CPP_EXCEPTIONS', '-DNODE_API_SWALLOW_UNTHROWABLE_EXCEPTIONS'],
    ...['-isystem', packageFolder('node-addon-api')],
    ...['-isystem', join(dirname(process.execPath), '../include/node')],
  ];
}

/** Names that each of several files in a folder defines for itself. */
const PER_FILE_NAMES = ['kFeature', 'LLVMFuzzerTestOneInput'];

/**
 * Writes one translation unit for each folder of `files` into `output`, and returns their paths.
 * Most of a compiler's time goes to the standard headers, which a folder then parses once.
 */
export function writeUnits(files, output) {
  mkdirSync(root + output, { recursive: true });
  return [...new Set(files.map(dirname))].map((folder) => {
    const lines = files
      .filter((file) => dirname(file) === folder)
      .flatMap((file, n) => [
        ...PER_FILE_NAMES.map((name) => `#undef ${name}\n#define ${name} ${name}${n}`),
        `#include "${posix.relative(output, file)}"  // NOLINT(bugprone-suspicious-include)`,
      ]);
    const unit = `${output}/${folder.replaceAll('/', '-')}.cpp`;
    const text = lines.join('\n') + '\n';
    // A new time stamp would make the next build compile it again.
    if (!existsSync(root + unit) || readFileSync(root + unit, 'utf8') !== text)
      writeFileSync(root + unit, text);
    return unit;
  });
}

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  console.log(writeUnits(nativeSources(process.argv[2] === 'win'), 'build/units').join('\n'));
}
