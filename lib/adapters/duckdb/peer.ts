import { createRequire } from 'node:module';
import type * as DuckDb from '@duckdb/node-api';
import type * as Bindings from '@duckdb/node-bindings';
import { CborseekError } from '../../core/errors';

// They are loaded out of a bundler's sight, since most users do not have them.
const location = createRequire(__filename).resolve('@duckdb/node-api');
const load = createRequire(location);

/** @internal The user's own. */
export const duckdb = load(location) as typeof DuckDb;
/** @internal The C API beneath it. */
export const bindings = load('@duckdb/node-bindings') as typeof Bindings;

/** @internal Each of its versions is a prerelease, which no range in package.json can take in. */
export function requireTableFunctions(): void {
  if ('DuckDBTableFunction' in duckdb) return;
  const reason = `registerLog needs the table functions of @duckdb/node-api 1.5.6 or later, and this one has DuckDB ${bindings.library_version()}`;
  throw new CborseekError('ERR_UNSUPPORTED', reason);
}
