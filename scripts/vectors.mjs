// Runs the fuzz target for vector code where this machine's own build does not: with no vector
// instructions, and with NEON under qemu.
//
//   npm run vectors
import { writeFileSync } from 'node:fs';
import seeds from '../test/fuzz/shortcuts.seeds.mjs';
import { runAll } from './jobs.mjs';
import { coreFlags, nativeSources, root, writeUnits } from './native-sources.mjs';

const OUTPUT = 'build/vectors';
const NEEDED = /^native\/(base\/|cbor\/|storage\/(reader|source)\.|read\/tape\/tape\.)/;
const BUILDS = {
  portable: { compiler: ['g++', '-DCBORSEEK_PORTABLE'], runner: [] },
  neon: { compiler: ['aarch64-linux-gnu-g++', '-static'], runner: ['qemu-aarch64'] },
};

const sources = nativeSources(false).filter((file) => NEEDED.test(file));
const units = [
  ...writeUnits(sources, OUTPUT),
  'test/fuzz/shortcuts.cpp',
  'test/fuzz/replay/main.cpp',
];
const inputs = seeds().map((seed, n) => {
  writeFileSync(`${root}${OUTPUT}/seed-${n}`, seed);
  return `${OUTPUT}/seed-${n}`;
});

const builds = Object.entries(BUILDS);
const flags = [...coreFlags(), '-O1', '-ffunction-sections', '-Wl,--gc-sections'];
await runAll(
  builds.map(([name, { compiler }]) => [
    ...compiler,
    ...flags,
    ...units,
    '-o',
    `${OUTPUT}/${name}`,
  ]),
);
const reports = await runAll(
  builds.map(([name, { runner }]) => [...runner, `${OUTPUT}/${name}`, ...inputs]),
);
builds.forEach(([name], n) => console.log(`${name}: ${reports[n]}`));
