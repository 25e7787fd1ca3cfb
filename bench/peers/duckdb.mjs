import { DuckDBInstance } from '@duckdb/node-api';
import { dataFile } from '../harness/data.mjs';

const literal = (text) => `'${text.replaceAll("'", "''")}'`;

/** Gives DuckDB NDJSON as the view `lines`, with its columns' types worked out beforehand. */
export async function openLines(lines) {
  const instance = await DuckDBInstance.create(':memory:', {
    autoinstall_known_extensions: 'false',
    autoload_known_extensions: 'false',
  });
  const db = await instance.connect();
  const described = await db.runAndReadAll(`DESCRIBE FROM read_ndjson(${literal(lines)})`);
  // It takes 32 hexadecimal digits for a UUID.
  const columns = described
    .getRows()
    .map(([name, type]) => `${literal(name)}: ${literal(type.replace('UUID', 'VARCHAR'))}`);
  await db.run(
    `CREATE VIEW lines AS FROM read_ndjson(${literal(lines)}, columns = { ${columns} })`,
  );

  const prepare = async (sql) => {
    const statement = await db.prepare(sql);
    return async () => (await statement.runAndReadAll()).getRowObjects();
  };
  return { db, prepare };
}

/** As `openLines`, with the view `parquet` besides, and one for each of `variants` by its options. It lists their files. */
export async function openParquet(lines, variants = {}) {
  const { db, prepare } = await openLines(lines);
  await db.run('SET parquet_metadata_cache = true');
  const files = [];
  for (const [view, options] of Object.entries({ parquet: '', ...variants })) {
    files.push(dataFile(`${view}.parquet`));
    await db.run(`COPY lines TO ${literal(files.at(-1))} (FORMAT parquet${options})`);
    await db.run(`CREATE VIEW ${view} AS FROM read_parquet(${literal(files.at(-1))})`);
  }
  return { files, prepare };
}

/** As `openParquet`, with the view `bloom` besides. */
export function openDuckDb(lines) {
  return openParquet(lines, {
    // DuckDB writes a Bloom filter only for a column that has a dictionary.
    bloom:
      ', ROW_GROUP_SIZE 16384, DICTIONARY_SIZE_LIMIT 32768, STRING_DICTIONARY_PAGE_SIZE_LIMIT 4000000, BLOOM_FILTER_FALSE_POSITIVE_RATIO 0.001',
  });
}
