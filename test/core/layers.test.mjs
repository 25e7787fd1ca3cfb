import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { faultsIn } from '../../scripts/layers.mjs';
import { scratch } from '../support/index.mjs';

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
