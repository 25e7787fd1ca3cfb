// Formats the C++, or with --check only reports what is not formatted.
import { spawnSync } from 'node:child_process';
import { cppFiles, root } from './native-sources.mjs';

const mode = process.argv.includes('--check') ? ['--dry-run', '--Werror'] : ['-i'];
const files = [...cppFiles('native'), ...cppFiles('test')];
const { status, error } = spawnSync(
  process.env.CLANG_FORMAT ?? 'clang-format-19',
  [...mode, ...files],
  { cwd: root, stdio: 'inherit' },
);
if (error) throw error;
process.exitCode = status ?? 1;
