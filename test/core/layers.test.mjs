import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { faultsIn } from '../../scripts/layers.mjs';
import { root, scratch } from '../support/index.mjs';

const file = scratch();

test.each([
  [{ 'low/a.hpp': '', 'high/b.cpp': '#include "low/a.hpp"' }, []],
  [{ 'low/a.hpp': '#include "high/b.hpp"', 'high/b.hpp': '' }, [/points up/]],
  [{ 'low/a.hpp': '#include "low/b.hpp"', 'low/b.hpp': '#include "low/a.hpp"' }, [/cycle/]],
  [{ 'low/a.ts': "import type { B } from '../high/b';", 'high/b.ts': '' }, [/points up/]],
  [{ 'low/a.ts': "import { b } from './b';", 'low/b.ts': "require('./a');" }, [/cycle/]],
  [{ 'low/a.ts': "import { b } from './b';", 'low/b.ts': "import type { A } from './a';" }, []],
  [{ 'cli/a.ts': "import { b } from '../low/b';", 'low/b.ts': '' }, [/public API/]],
  [{ 'other/a.ts': '' }, [/no layer/]],
])('the check of layers on %j', (files, faults) => {
  const folder = file();
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), text);
  }
  expect(faultsIn(folder, ['low', 'high', 'cli'])).toEqual(
    faults.map((f) => expect.stringMatching(f)),
  );
});

test('only the owner of a log spells the name of a segment or a side file', () => {
  const SPELLING =
    /\\d\{(16|\$\{DIGITS)|padStart\(16|\.(checkpoint|uncommitted|owed|staged|spool|lock|tmp)['"`]|(torn|damaged|partial)-[$\\]/;
  const sources = ['lib', 'native'].flatMap((folder) =>
    readdirSync(join(root, folder), { recursive: true })
      .filter((name) => /\.(ts|[ch]pp)$/.test(name))
      .map((name) => join(folder, name)),
  );
  expect(sources.filter((name) => SPELLING.test(readFileSync(join(root, name), 'utf8')))).toEqual([
    join('lib/logs/names.ts'),
    join('native/read/side_files.cpp'),
  ]);
});
