import { createRequire } from 'node:module';
import type * as DuckDb from '@duckdb/node-api';

/** @internal The user's own. Loaded out of a bundler's sight, since most users do not have it. */
export const duckdb = createRequire(__filename)('@duckdb/node-api') as typeof DuckDb;
