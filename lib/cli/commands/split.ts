import { existsSync, mkdirSync, renameSync, rmSync } from 'node:fs';
import { basename, join } from 'node:path';
import type { Command } from 'commander';
import {
  createPartitions,
  openSequence,
  partitionName,
  Raw,
  type PartitionOptions,
  type QuerySpec,
} from '../..';
import { indexOptions, limitOptions, parsePositive, type IndexFlags } from '../flags';
import { FILES_HELP, openLog, queried, reportFlaws, type InputFlags, type Log } from '../inputs';
import { counted, say, UsageError } from '../messages';
import { withProgress } from '../progress';
import { sayDoubts } from '../query/doubts';
import { filterFor, filtersRecords, type FilterFlags } from '../query/filter';
import { shownName } from '../remote';
import { examples } from '../verbs';

interface Flags extends FilterFlags, IndexFlags, InputFlags {
  by: string;
  force?: boolean;
  dictionary?: boolean;
  maxOpen?: number;
  maxFiles: number;
}

export function define(command: Command): void {
  command
    .description('copy records into one log for each value of a field')
    .argument('<log>', FILES_HELP)
    .argument('<folder>', 'where the logs go; it is made if it is missing')
    .requiredOption('--by <path>', 'the field whose value names the log');
  filtersRecords(command)
    .option('-f, --force', 'replace logs that exist')
    .option('--dictionary', 'store each set of keys once')
    .option('--max-open <n>', 'how many logs are open at once (default: 32)', parsePositive)
    .option('--max-files <n>', 'more values than this are an error', parsePositive, 100_000);
  for (const option of [...indexOptions(), ...limitOptions()]) command.addOption(option);
  command
    .addHelpText('after', examples('cborseek split events.cbor by-service --by service'))
    .action(run);
}

async function run(input: string, folder: string, flags: Flags): Promise<void> {
  const log = await openLog([input], flags);
  const filter = await filterFor(log, flags);
  // No log has its name before all are whole.
  const staging = join(folder, '.split.tmp');
  rmSync(staging, { recursive: true, force: true });
  mkdirSync(staging, { recursive: true });
  process.once('exit', () => rmSync(staging, { recursive: true, force: true }));

  const { files, count } = await withProgress(shownName(input), (task) =>
    split(log, { ...filter, ...task }, staging, flags),
  );
  const taken = files.map((file) => join(folder, basename(file))).find((file) => existsSync(file));
  if (taken !== undefined && !flags.force)
    throw new Error(`${taken} already exists; --force replaces it`);
  await sayDoubts(
    queried(log),
    { ...filter, select: [flags.by] },
    { conditions: flags.where, matched: count > 0 },
  );
  reportFlaws(log);
  log.close();
  for (const file of files) renameSync(file, join(folder, basename(file)));
  say(`wrote ${counted(count, 'record')} to ${counted(files.length, 'log')} in ${folder}`);
}

async function split(
  log: Log,
  spec: Omit<QuerySpec, 'select'>,
  folder: string,
  { by, maxFiles, dictionary, maxOpen, stride, summarize, words, checksums }: Flags,
): Promise<{ files: string[]; count: number }> {
  const options: PartitionOptions = { dictionary, maxOpen, stride, summarize, words, checksums };
  const files = new Map<string, string>();
  const fileFor = (key: unknown): string => {
    const known = typeof key === 'string' ? `/${key}` : partitionName(key);
    if (!files.has(known)) files.set(known, join(folder, `${partitionName(key)}.cbor`));
    if (files.size > maxFiles)
      throw new UsageError(`${by} has over ${counted(maxFiles, 'value')} (--max-files)`);
    return files.get(known)!;
  };

  let [file, count] = ['', 0];
  const partitions = createPartitions(() => file, { ...options, flushMs: Infinity });
  for await (const { bytes, positions, ends } of queried(log).query(spec).encoded()) {
    const rows = openSequence(bytes, { index: 'ignore' });
    const keys = rows.getMany(positions.keys(), by);
    rows.close();
    keys.forEach((key, row) => {
      file = fileFor(key);
      partitions.write(new Raw(bytes.subarray(ends[row - 1] ?? 0, ends[row])));
    });
    count += positions.length;
  }
  await partitions.closeAsync();
  return { files: partitions.files, count };
}
