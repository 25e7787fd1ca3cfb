// The files that an import's name or glob stands for.
import { existsSync } from 'node:fs';
import { isPattern } from '../../logs/glob';
import { filesMatching } from '../../logs/inputs';

/** `app.log.2.gz`, or with a date, `app.log-20240301` and the kubelet's `0.log.20240301-120000.gz`. */
const ROTATED = /^(.+?)(?:\.(0|[1-9]\d{0,3})|[.-](\d{4}-?\d\d-?\d\d[\d_T-]*))(\.gz|\.zst)?$/s;

/** @internal A name that stands for nothing is returned as it is, to fail with the system's own error. */
export function filesNamed(path: string): string[] {
  const matches = !existsSync(path) && isPattern(path) ? filesMatching(path) : [];
  return matches.length > 0 ? oldestFirst(matches) : [path];
}

/**
 * logrotate and Docker give older files higher numbers, and the live file none. Files that only have
 * numbers, such as the parts of an export, keep their order.
 */
function oldestFirst(files: string[]): string[] {
  const series = new Map<string, { file: string; age: number }[]>();
  for (const file of files) {
    const [, stem = file, number, date] = ROTATED.exec(file) ?? [];
    const age = number !== undefined ? Number(number) : date !== undefined ? -0.5 : -1;
    if (!series.has(stem)) series.set(stem, []);
    series.get(stem)!.push({ file, age });
  }
  return [...series].flatMap(([stem, members]) => {
    const compressed = members.filter(({ file }) => /\.(?:gz|zst)$/.test(file)).length;
    const isRotated = existsSync(stem) || (compressed > 0 && compressed < members.length);
    return (isRotated ? members.sort((a, b) => b.age - a.age) : members).map(({ file }) => file);
  });
}
