// RE2, as npm's `re2` ships its sources. Run by gyp, it prints them, or with `folder` where they are.
import { readdirSync } from 'node:fs';
import { relative, sep } from 'node:path';
import { fileURLToPath } from 'node:url';
import { packageFolder, root } from './native-sources.mjs';

export const RE2 = `${relative(root, packageFolder('re2')).replaceAll(sep, '/')}/vendor`;

/** Sets of patterns are not used. */
export function re2Sources() {
  const own = readdirSync(`${root}${RE2}/re2`).filter((name) =>
    /^(?!set|filtered|prefilter).*\.cc$/.test(name),
  );
  return [...own.map((name) => `re2/${name}`), 'util/rune.cc', 'util/strutil.cc'].map(
    (file) => `${RE2}/${file}`,
  );
}

if (process.argv[1] === fileURLToPath(import.meta.url))
  console.log(process.argv[2] === 'folder' ? RE2 : re2Sources().join('\n'));
