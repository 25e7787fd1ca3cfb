// `path.resolve`, `path.join` and `fs.realpathSync` drop `name/..`, but where `name` is a symbolic
// link the kernel goes to the parent of its target. These leave every `..` to the kernel.
import { basename, isAbsolute, resolve, sep } from 'node:path';

/** A path to the same file that outlasts `process.chdir`. */
export function absolutePath(file: string, cwd?: string): string {
  // Windows itself drops `name/..`, and has a working folder for each drive.
  if (process.platform === 'win32') return resolve(cwd ?? '', file);
  return isAbsolute(file) ? file : inFolder(cwd ?? process.cwd(), file.replace(/^(\.\/+)+/, ''));
}

/** The path of `name` in the folder that holds `file`. */
export function beside(file: string, name: string): string {
  return file.slice(0, file.lastIndexOf(basename(file))) + name;
}

/** The path of `name` in `folder`. */
export function inFolder(folder: string, name: string): string {
  return folder.endsWith(sep) ? folder + name : folder + sep + name;
}
