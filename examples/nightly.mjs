// Writes a Parquet file for each day of a log, with the last record of each key in that day.
// A day that has its file is skipped, and so is today, which is not over. Days are those of UTC.
//
//   node examples/nightly.mjs LOG FOLDER KEY
import { existsSync, mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { openDataset } from 'cborseek';
import { writeParquet } from 'cborseek/parquet';

const [input, folder, latestBy] = process.argv.slice(2);
const DAY = 86_400_000;
const log = openDataset(input);
// A misspelt key would leave every repeat in, for good.
if ((await log.query({ where: { [latestBy]: { $exists: true } }, limit: 1 }).count()) === 0)
  throw new Error(`no record has the field ${latestBy}`);
mkdirSync(folder, { recursive: true });

const today = new Date(Date.now() - (Date.now() % DAY));
const days = await log
  .query({ until: today })
  .aggregate({ by: [{ path: '$time', ms: DAY, as: 'since' }] });
for (const { since } of days) {
  const file = join(folder, `${since.toISOString().slice(0, 10)}.parquet`);
  if (existsSync(file)) continue;
  const until = new Date(since.getTime() + DAY);
  await writeParquet(log.query({ since, until, latestBy }), file);
  console.log(`wrote ${file}`);
}
log.close();
