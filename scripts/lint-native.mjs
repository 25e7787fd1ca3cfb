// Runs clang-tidy, with the compiler's -Wall -Wextra, on the given C++ files or on all of them.
import { runAll } from './jobs.mjs';
import { bindingFlags, coreFlags, cppFiles, nativeSources, writeUnits } from './native-sources.mjs';

const flags = [
  ...[...coreFlags(), ...bindingFlags(), '-Wall', '-Wextra'],
  // clang blames us for what `std::stable_sort` of libstdc++ 12 calls.
  '-Wno-deprecated-declarations',
];

const given = process.argv.slice(2);
const fuzzTargets = cppFiles('test').filter((file) => file.endsWith('.cpp'));
const files =
  given.length > 0 ? given : writeUnits([...nativeSources(false), ...fuzzTargets], 'build/lint');

const tidy = process.env.CLANG_TIDY ?? 'clang-tidy-19';
await runAll(files.map((file) => [tidy, '--quiet', file, '--', ...flags]));
