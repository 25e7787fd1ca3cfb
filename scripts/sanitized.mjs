// The core without its binding, built by clang with sanitizers.
import { runAll } from './jobs.mjs';
import { coreFlags, nativeSources, writeUnits } from './native-sources.mjs';

/** Builds each `[source, program]` pair into `folder`, linked with the core. */
export async function buildSanitized(folder, { compile, link = [] }, programs) {
  const clang = [
    process.env.CLANG ?? 'clang++-19',
    ...coreFlags(),
    '-O1',
    '-gline-tables-only',
    ...compile,
  ];
  const core = nativeSources(false).filter((file) => !file.startsWith('native/binding/'));
  const units = writeUnits(core, folder);
  await runAll(units.map((unit) => [...clang, '-c', unit, '-o', `${unit}.o`]));

  // The addon's build leaves this behind.
  const objects = [...units.map((unit) => `${unit}.o`), 'build/Release/zstd.a'];
  await runAll(
    programs.map(([source, program]) => [...clang, ...link, source, ...objects, '-o', program]),
  );
}
