// The files that an import's name or glob stands for.
import { existsSync } from 'node:fs';
import { isPattern } from '../../logs/glob';
import { filesMatching } from '../../logs/inputs';

/** `app.log.2.gz`, or with a date, `app.log-20240301` and the kubelet's `0.log.20240301-120000.gz`. */
const ROTATED = /^(.+?)(?:\.(0|[1-9]\d{0,3})|[.-](\d{4}-?\d\d-?\d\d[\d_T-]*))(\.gz|\.zst)?$/s;

/** @internal A name that stands for nothing is returned as it is, to fail with the system's own error. */
export function filesNamed(paths: readonly string[]): string[] {
  const files = paths.flatMap((path) => {
    const matches = !existsSync(path) && isPattern(path) ? filesMatching(path) : [];
    return matches.length > 0 ? matches : path;
  });
  const series: Rotated[][] = [];
  for (const member of files.map(rotated)) {
    if (series.at(-1)?.[0]!.stem === member.stem) series.at(-1)!.push(member);
    else series.push([member]);
  }
  return series.flatMap(oldestFirst).map(({ file }) => file);
}

interface Rotated {
  file: string;
  /** The name of the live file. */
  stem: string;
  age: number;
}

/** logrotate and Docker give older files higher numbers. Names with dates already sort by age. */
function rotated(file: string): Rotated {
  const [, stem = file, number, date] = ROTATED.exec(file) ?? [];
  return {
    file,
    stem,
    age: number !== undefined ? Number(number) : date !== undefined ? -0.5 : -1,
  };
}

/** Files that only have numbers, such as the parts of an export, keep their order. */
function oldestFirst(series: Rotated[]): Rotated[] {
  const compressed = series.filter(({ file }) => /\.(?:gz|zst)$/.test(file)).length;
  const isRotated =
    series.length > 1 &&
    (existsSync(series[0]!.stem) || (compressed > 0 && compressed < series.length));
  return isRotated ? series.sort((a, b) => b.age - a.age) : series;
}
