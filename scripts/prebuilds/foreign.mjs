// Compiles the addon for macOS and Windows, for which gyp makes no build files on Linux.
import { execFileSync } from 'node:child_process';
import { copyFileSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { runAll } from '../jobs.mjs';
import { coreFlags, nativeSources, packageFolder, writeUnits } from '../native-sources.mjs';
import { RE2, re2Sources } from '../re2.mjs';
import { RELEASE, ZIG } from './targets.mjs';

const NODE_HEADERS = join(dirname(process.execPath), '../include/node');
const ZSTD = join(packageFolder('zstd-napi'), 'deps/zstd/lib');

const ZSTD_FLAGS = ['-DZSTDLIB_VISIBLE=', '-DZSTDERRORLIB_VISIBLE=', '-DZSTD_NO_TRACE'];

/** binding.gyp's, so that both builds are of the same program. */
function addonFlags({ platform }) {
  const [everywhere, windows] = [
    ...readFileSync('binding.gyp', 'utf8').matchAll(/'defines': \[([^\]]*)\]/g),
  ].map(([, list]) => list.match(/[\w=]+/g).map((name) => `-D${name}`));
  return [
    ...[...coreFlags(), ...everywhere, ...(platform === 'win32' ? windows : [])],
    ...['-isystem', packageFolder('node-addon-api'), '-isystem', NODE_HEADERS, '-Wall', '-Wextra'],
  ];
}

function zstdSources() {
  return ['common', 'compress', 'decompress'].flatMap((folder) =>
    readdirSync(join(ZSTD, folder))
      .filter((name) => /\.[cS]$/.test(name))
      .map((name) => join(ZSTD, folder, name)),
  );
}

/** Windows binds each import to a named module when it links. */
async function nodeImportLibrary(folder) {
  const names = ['js_native_api.h', 'node_api.h', 'uv.h'].flatMap((header) =>
    readFileSync(join(NODE_HEADERS, header), 'utf8').match(/\b(napi|node_api|uv)_\w+(?=\()/g),
  );
  const [list, library] = [`${folder}/node.def`, `${folder}/node.lib`];
  writeFileSync(list, ['NAME node.exe', 'EXPORTS', ...new Set(names), ''].join('\n'));
  await runAll([[ZIG, 'dlltool', '-m', 'i386:x86-64', '-d', list, '-l', library]]);
  return library;
}

async function linkFlags({ platform }, folder) {
  if (platform === 'win32') return [await nodeImportLibrary(folder)];
  return ['-Wl,-undefined,dynamic_lookup', '-Wl,-dead_strip'];
}

/** The Windows binary has MinGW-w64's start-up code in it. */
function copyMingwNotice(folder) {
  const zigLibrary = /lib_dir = "(.*)"/.exec(execFileSync(ZIG, ['env'], { encoding: 'utf8' }))[1];
  copyFileSync(join(zigLibrary, 'libc/mingw/COPYING'), join(folder, 'MINGW-W64-LICENSE'));
}

export async function buildForeign(target, folder) {
  const zig = (driver) => [ZIG, driver, '-target', target.zig, ...RELEASE];
  const objectOf = (source) => `${folder}/${basename(source)}.o`;
  const compile = (command) => (source) => [...command, '-c', source, '-o', objectOf(source)];

  const units = writeUnits(nativeSources(target.platform === 'win32'), folder);
  const warnings = await runAll([
    ...units.map(compile([...zig('c++'), ...addonFlags(target)])),
    ...zstdSources().map(compile([...zig('cc'), ...ZSTD_FLAGS])),
    ...re2Sources().map(compile([...zig('c++'), '-O2', '-w', '-DNOMINMAX', '-I', RE2])),
  ]);
  process.stderr.write(warnings.join(''));

  const inputs = [
    ...[...units, ...zstdSources(), ...re2Sources()].map(objectOf),
    ...(await linkFlags(target, folder)),
  ];
  // Elsewhere first, since the linker leaves other files beside it.
  const binary = `${folder}/cborseek.node`;
  await runAll([[...zig('c++'), '-shared', '-s', ...inputs, '-o', binary]]);
  copyFileSync(binary, target.file);
  if (target.platform === 'win32') copyMingwNotice(dirname(target.file));
}
