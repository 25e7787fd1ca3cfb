import { DuckDBInstance } from '@duckdb/node-api';
import { dataFile } from '../harness/data.mjs';

const COLUMNS = `{ ts: 'BIGINT', level: 'VARCHAR', service: 'VARCHAR', msg: 'VARCHAR', trace: 'VARCHAR',
  http: 'STRUCT(method VARCHAR, path VARCHAR, status INTEGER, ms DOUBLE)', user: 'INTEGER', tags: 'VARCHAR[]', stack: 'VARCHAR' }`;

const literal = (text) => `'${text.replaceAll("'", "''")}'`;

/** Gives DuckDB the events as the views `lines`, `parquet` and `bloom`. Returns the Parquet files and `prepare(sql)`. */
export async function openDuckDb(lines) {
  const instance = await DuckDBInstance.create(':memory:', {
    autoinstall_known_extensions: 'false',
    autoload_known_extensions: 'false',
  });
  const db = await instance.connect();
  await db.run('SET parquet_metadata_cache = true');
  await db.run(`CREATE VIEW lines AS FROM read_ndjson(${literal(lines)}, columns = ${COLUMNS})`);

  const settings = {
    parquet: '',
    // DuckDB writes a Bloom filter only for a column that has a dictionary.
    bloom:
      ', ROW_GROUP_SIZE 16384, DICTIONARY_SIZE_LIMIT 32768, STRING_DICTIONARY_PAGE_SIZE_LIMIT 4000000, BLOOM_FILTER_FALSE_POSITIVE_RATIO 0.001',
  };
  const files = [];
  for (const [view, options] of Object.entries(settings)) {
    files.push(dataFile(`${view}.parquet`));
    await db.run(`COPY lines TO ${literal(files.at(-1))} (FORMAT parquet${options})`);
    await db.run(`CREATE VIEW ${view} AS FROM read_parquet(${literal(files.at(-1))})`);
  }

  const prepare = async (sql) => {
    const statement = await db.prepare(sql);
    return async () => (await statement.runAndReadAll()).getRowObjects();
  };
  return { files, prepare };
}
