// Runs clang-tidy, with the compiler's -Wall -Wextra, on the given C++ files or on all of them.
import { execFile } from 'node:child_process';
import { createRequire } from 'node:module';
import { availableParallelism } from 'node:os';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { cppFiles, nativeSources, root, writeUnits } from './native-sources.mjs';

const folderOf = (name) => dirname(createRequire(import.meta.url).resolve(`${name}/package.json`));
const flags = [
  ...['-std=c++20', '-Wall', '-Wextra', '-Inative', '-DNAPI_VERSION=8', '-DNAPI_CPP_EXCEPTIONS'],
  ...['-isystem', folderOf('node-addon-api')],
  ...['-isystem', join(folderOf('zstd-napi'), 'deps/zstd/lib')],
  ...['-isystem', join(dirname(process.execPath), '../include/node')],
];

const given = process.argv.slice(2);
const fuzzTargets = cppFiles('test').filter((file) => file.endsWith('.cpp'));
const queue =
  given.length > 0 ? given : writeUnits([...nativeSources(false), ...fuzzTargets], 'build/lint');

async function drain() {
  for (let file; (file = queue.shift());) {
    const tool = process.env.CLANG_TIDY ?? 'clang-tidy-19';
    await promisify(execFile)(tool, ['--quiet', file, '--', ...flags], { cwd: root }).catch(
      (error) => {
        console.error(error.stdout || error.message);
        process.exitCode = 1;
      },
    );
  }
}

await Promise.all(Array.from({ length: availableParallelism() }, drain));
