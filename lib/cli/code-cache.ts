// Keeps V8's compiled form of the command's code between runs, since compiling it takes longer than most
// verbs do. The cache is the user's own, so the install may be read-only or shared.
import {
  closeSync,
  existsSync,
  fstatSync,
  mkdirSync,
  openSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
  type Stats,
} from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join } from 'node:path';
import { Script } from 'node:vm';

/** For each file of code: its stamp, and where its compiled form starts and ends. */
type Contents = Record<string, [stamp: string, start: number, end: number]>;

const isOurs = ({ uid, mode }: Stats): boolean =>
  !process.getuid || (uid === process.getuid() && (mode & 0o022) === 0);

/** V8 checks its own version and flags, but of the source only the length. */
function stampOf(file: string): string {
  const { size, ino, ctimeMs } = statSync(file);
  return `${size} ${ino} ${ctimeMs}`;
}

/** A cache that cannot be read or written only makes the start slower. */
export class CodeCache {
  private readonly scripts = new Map<string, { stamp: string; script: Script }>();
  private stored: { contents: Contents; bytes: Buffer } | undefined;
  private file: string | undefined;
  private isStale = false;

  /** Each `name` has a cache of its own, with the functions that its runs have used. */
  constructor(name: string) {
    const { XDG_CACHE_HOME, LOCALAPPDATA, NODE_DISABLE_COMPILE_CACHE } = process.env;
    if (NODE_DISABLE_COMPILE_CACHE) return;
    try {
      const folder = XDG_CACHE_HOME || LOCALAPPDATA || join(homedir(), '.cache');
      this.file = join(folder, 'cborseek', `${name}-${process.version}`);
      const descriptor = openSync(this.file, 'r');
      const all = isOurs(fstatSync(descriptor)) ? readFileSync(descriptor) : Buffer.alloc(0);
      closeSync(descriptor);
      const end = all.indexOf('\n');
      const contents = JSON.parse(all.toString('utf8', 0, end)) as Contents;
      this.stored = { contents, bytes: all.subarray(end + 1) };
    } catch {
      this.stored = undefined;
    }
  }

  /** `wrap` makes a script of the file's text. */
  compile(file: string, wrap: (text: string) => string): Script {
    const stamp = stampOf(file);
    const [storedStamp, start, end] = this.stored?.contents[file] ?? [];
    const cachedData = storedStamp === stamp ? this.stored?.bytes.subarray(start, end) : undefined;
    const script = new Script(wrap(readFileSync(file, 'utf8')), { filename: file, cachedData });
    this.isStale ||= script.cachedDataRejected !== false;
    this.scripts.set(file, { stamp, script });
    return script;
  }

  /** Call it once the scripts have run, so that it holds the functions which they compiled. */
  save(): void {
    if (!this.isStale || this.file === undefined) return;
    const [folder, temporary] = [dirname(this.file), `${this.file}.${process.pid}`];
    try {
      // Under sudo, the home may be another user's, who could not delete what root wrote there.
      if (!isOurs(statSync([folder, dirname(folder)].find(existsSync) ?? dirname(dirname(folder)))))
        return;
      mkdirSync(folder, { recursive: true, mode: 0o700 });
      const [contents, parts]: [Contents, Buffer[]] = [{}, []];
      let end = 0;
      for (const [file, { stamp, script }] of this.scripts) {
        parts.push(script.createCachedData());
        contents[file] = [stamp, end, (end += parts.at(-1)!.length)];
      }
      const bytes = Buffer.concat([Buffer.from(`${JSON.stringify(contents)}\n`), ...parts]);
      // V8 runs whatever it is given, so a crash must not leave part of the file.
      writeFileSync(temporary, bytes, { flag: 'wx', mode: 0o600, flush: true });
      renameSync(temporary, this.file);
    } catch {
      if (existsSync(temporary)) rmSync(temporary);
    }
  }
}
