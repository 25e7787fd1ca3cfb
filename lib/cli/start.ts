// The command's executable. It loads the bundle's chunks as Node would, but through a cache of compiled code.
import { join } from 'node:path';
import { CodeCache } from './code-cache';

type Wrapper = (exports: object, load: typeof require, folder: string) => void;

const [verb = '', ...words] = process.argv.slice(2);
const cache = new CodeCache(/^[a-z]{1,16}$/.test(verb) ? verb : 'help');
const chunks = new Map<string, object>();

function load(name: string): unknown {
  if (!name.startsWith('./')) return require(name);
  if (!chunks.has(name)) {
    chunks.set(name, {});
    const wrap = (text: string): string => `(function (exports, require, __dirname) {${text}\n})`;
    const run = cache.compile(join(__dirname, name), wrap).runInThisContext() as Wrapper;
    run(chunks.get(name)!, Object.assign(load, require), __dirname);
  }
  return chunks.get(name);
}

// A run that fails or only prints help has compiled little of what the next will need.
if (!words.includes('--help')) process.once('exit', (status) => status === 0 && cache.save());
try {
  load('./command.js');
} catch (error) {
  // The addon is missing, so the command's own way of reporting has not loaded.
  if ((error as NodeJS.ErrnoException).code !== 'ERR_UNSUPPORTED') throw error;
  console.error(`cborseek: ${(error as Error).message}`);
  process.exitCode = 1;
}
