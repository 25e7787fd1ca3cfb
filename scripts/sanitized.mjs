// Builds by clang, with sanitizers.
import { execFileSync } from 'node:child_process';
import { mkdirSync } from 'node:fs';
import { runAll } from './jobs.mjs';
import { bindingFlags, coreFlags, nativeSources, root, writeUnits } from './native-sources.mjs';

const CLANG = process.env.CLANG ?? 'clang++-19';

/** Compiles `sources` into `folder`, and returns the files to link. */
async function compileAll(clang, sources, folder) {
  const units = writeUnits(sources, folder);
  await runAll(units.map((unit) => [...clang, '-c', unit, '-o', `${unit}.o`]));
  // The addon's build leaves these two behind.
  return [...units.map((unit) => `${unit}.o`), 'build/Release/zstd.a', 'build/Release/re2.a'];
}

/** Builds each `[source, program]` pair into `folder`, linked with the core but not its binding. */
export async function buildSanitized(folder, { compile, link = [] }, programs) {
  const clang = [CLANG, ...coreFlags(), '-O1', '-gline-tables-only', ...compile];
  const core = nativeSources(false).filter((file) => !file.startsWith('native/binding/'));
  const objects = await compileAll(clang, core, folder);
  await runAll(
    programs.map(([source, program]) => [...clang, ...link, source, ...objects, '-o', program]),
  );
}

/**
 * Builds the whole addon into `folder` under ASan, UBSan and the C++ library's assertions. Returns
 * the environment in which Node loads it in place of the ordinary one.
 */
export async function buildSanitizedAddon(folder) {
  const clang = [
    ...[CLANG, ...coreFlags(), ...bindingFlags(), '-O0', '-gline-tables-only', '-fPIC'],
    ...['-fsanitize=address,undefined', '-fno-sanitize-recover=all', '-D_GLIBCXX_ASSERTIONS'],
  ];
  const objects = await compileAll(clang, nativeSources(false), folder);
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
