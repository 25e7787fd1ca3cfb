// Builds by clang, with sanitizers.
import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { runAll } from './jobs.mjs';
import {
  bindingFlags,
  coreFlags,
  cppFiles,
  nativeSources,
  root,
  writeUnits,
} from './native-sources.mjs';

const CLANG = process.env.CLANG ?? 'clang++-19';

/** ASan, UBSan and the C++ library's assertions. The fuzz targets and the addon share this core. */
export const CHECKED = {
  folder: 'build/checked',
  flags: [
    ...['-fsanitize=fuzzer-no-link,address,undefined', '-fno-sanitize-recover=all'],
    ...['-D_GLIBCXX_ASSERTIONS', '-fPIC'],
  ],
};

const isBinding = (file) => file.startsWith('native/binding/');
const clangWith = (flags) => [CLANG, ...coreFlags(), '-O1', '-gline-tables-only', ...flags];

/** Compiles `sources` into `folder`, unless nothing has changed since, and returns the objects. */
async function compileAll(clang, sources, folder) {
  const units = writeUnits(sources, folder);
  const inputs = createHash('sha256').update(clang.join());
  for (const file of cppFiles('native')) inputs.update(file).update(readFileSync(root + file));
  const [stamp, hash] = [`${root}${folder}/inputs`, inputs.digest('hex')];
  if (!existsSync(stamp) || readFileSync(stamp, 'utf8') !== hash) {
    rmSync(stamp, { force: true });
    await runAll(units.map((unit) => [...clang, '-c', unit, '-o', `${unit}.o`]));
    writeFileSync(stamp, hash);
  }
  return units.map((unit) => `${unit}.o`);
}

async function compileCore({ folder, flags }) {
  const sources = nativeSources(false).filter((file) => !isBinding(file));
  // The addon's build leaves these two behind.
  const libraries = ['build/Release/zstd.a', 'build/Release/re2.a'];
  return [...(await compileAll(clangWith(flags), sources, folder)), ...libraries];
}

/** Builds each `[source, program]` pair, linked with such a core but not its binding. */
export async function buildSanitized(core, programs, link = []) {
  const command = [...clangWith(core.flags), ...link];
  const objects = await compileCore(core);
  await runAll(
    programs.map(([source, program]) => [...command, source, ...objects, '-o', program]),
  );
}

/**
 * Builds the whole addon into `folder`, with the checked core. Returns the environment in which Node
 * loads it in place of the ordinary one.
 */
export async function buildSanitizedAddon(folder) {
  const clang = [...clangWith(CHECKED.flags), ...bindingFlags(), '-O0'];
  const objects = [
    ...(await compileAll(clang, nativeSources(false).filter(isBinding), folder)),
    ...(await compileCore(CHECKED)),
  ];
  const output = `${folder}/build/Release`;
  mkdirSync(root + output, { recursive: true });
  await runAll([
    [...clang, '-shared', '-shared-libasan', ...objects, '-o', `${output}/cborseek.node`],
  ]);

  const ask = (flag) => execFileSync(CLANG, [flag], { encoding: 'utf8' }).trim();
  const [processor] = ask('-dumpmachine').split('-');
  return {
    // node-gyp-build looks here for the addon.
    CBORSEEK_PREBUILD: root + folder,
    LD_PRELOAD: ask(`-print-file-name=libclang_rt.asan-${processor}.so`),
    // Node does not free all that it holds at exit.
    ASAN_OPTIONS: 'detect_leaks=0:handle_abort=1',
    UBSAN_OPTIONS: 'print_stacktrace=1',
  };
}
