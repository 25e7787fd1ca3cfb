// `path.resolve`, `path.join` and `fs.realpathSync` drop `name/..`, but where `name` is a symbolic
// link the kernel goes to the parent of its target. These leave every `..` to the kernel.
import { basename, isAbsolute, resolve, sep } from 'node:path';

/** A path to the same file that outlasts `process.chdir`. */
export function absolutePath(file: string): string {
  // Windows itself drops `name/..`, and has a working folder for each drive.
  if (process.platform === 'win32') return resolve(file);
  return isAbsolute(file) ? file : inFolder(process.cwd(), file.replace(/^(\.\/+)+/, ''));
}

/** The path of `name` in the folder that holds `file`. */
export function beside(file: string, name: string): string {
  return file.slice(0, file.lastIndexOf(basename(file))) + name;
}

/** The path of a hidden file that belongs to `file`. */
export function hiddenBeside(file: string, suffix: string): string {
  return beside(file, `.${basename(file)}${suffix}`);
}

/** Where the writer of a log that is not sealed notes its index. `log` has no symbolic link at its end. */
export function checkpointPath(log: string): string {
  return hiddenBeside(log, '.checkpoint');
}

/** Marks the end of a log's committed records, while an atomic append goes past it. */
export function uncommittedPath(log: string): string {
  return hiddenBeside(log, '.uncommitted');
}

/** The path of `name` in `folder`. */
export function inFolder(folder: string, name: string): string {
  return folder.endsWith(sep) ? folder + name : folder + sep + name;
}
