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
load('./command.js');
