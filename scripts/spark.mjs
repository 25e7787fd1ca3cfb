// Installs Spark from conda-forge with micromamba, once, and runs test/spark/check.py on it.
//
//   npm run test:spark
import { execFileSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { root } from './native-sources.mjs';

const folder = process.env.SPARK_ENV ?? `${root}build/spark`;
const PACKAGES = ['pyspark>=4.1', 'pyarrow', 'pandas', 'openjdk=17', 'python=3.12'];
const micromamba = (...args) => execFileSync('micromamba', args, { cwd: root, stdio: 'inherit' });

if (!existsSync(folder))
  micromamba('create', '-y', '-q', '-p', folder, '-c', 'conda-forge', ...PACKAGES);
micromamba('run', '-p', folder, 'python', '-B', 'test/spark/check.py');
