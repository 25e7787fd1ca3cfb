import { createRequire } from 'node:module';
import type * as DuckDb from '@duckdb/node-api';
import type * as Bindings from '@duckdb/node-bindings';
import { CborseekError } from '../../core/errors';

// DuckDB's packages are loaded where a bundler cannot see them, since most users do not have them.
const location = createRequire(__filename).resolve('@duckdb/node-api');
const load = createRequire(location);

/** @internal The user's own installation of DuckDB's Node API. */
export const duckdb = load(location) as typeof DuckDb;
/** @internal The C API beneath the Node API. */
export const bindings = load('@duckdb/node-bindings') as typeof Bindings;

/**
 * @internal Checks DuckDB's API at run time, because all its versions are prereleases, which no
 * range in package.json can cover.
 */
export function requireTableFunctions(): void {
  if ('DuckDBTableFunction' in duckdb) return;
  const reason = `registerLog needs the table functions of @duckdb/node-api 1.5.6 or later, and this one has DuckDB ${bindings.library_version()}`;
  throw new CborseekError('ERR_UNSUPPORTED', reason);
}
