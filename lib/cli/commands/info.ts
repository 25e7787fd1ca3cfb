import type { Command } from 'commander';
import {
  encode,
  openDocument,
  openSequence,
  Printer,
  type DocumentInfo,
  type FieldSummary,
  type FieldSurvey,
  type PrintOptions,
  type SequenceInfo,
} from '../..';
import { documentOption } from '../flags';
import {
  FILES_HELP,
  forEachFile,
  indexModeOption,
  offsetOption,
  openOptions,
  type InputFlags,
} from '../inputs';
import { counted, grouped, harmless, reportFailure, sized, withKnownNames } from '../messages';
import { write } from '../output';
import { withProgress } from '../progress';
import { isUrl, openUrls } from '../remote';
import { examples } from '../verbs';

interface Flags extends InputFlags {
  json?: boolean;
  fields?: boolean;
  document?: boolean;
}

type Report = DocumentInfo & Partial<SequenceInfo & FieldSurvey> & { summaries?: FieldSummary[] };

const SHOWN_VALUES = 8;
const LONGEST_EXAMPLE = 60;

export function define(command: Command): void {
  command
    .description('describe files: their records, index and summaries')
    .argument('<files...>', FILES_HELP)
    .option('--fields', 'list the paths in a sample of records, with types and examples')
    .option('--json', 'print a line of JSON for each file')
    .addOption(documentOption())
    .addOption(indexModeOption())
    .addOption(offsetOption())
    .addHelpText(
      'after',
      examples('cborseek info events.cbor --fields', "cborseek info 'logs/*.cbor' --json"),
    )
    .action(run);
}

async function run(names: string[], flags: Flags): Promise<void> {
  let gap = '';
  const print = async (report: Report): Promise<void> => {
    await write(flags.json ? printed([report]) : gap + describe(report));
    gap = '\n';
  };
  const inspect = async (file: string): Promise<void> => {
    const found = flags.document ? inspectDocument(file, flags) : await inspectLog(file, flags);
    await print({ ...found, file: withKnownNames(file) });
  };
  const inspectRemote = async (name: string): Promise<void> => {
    const log = await openUrls([name], openOptions(flags));
    for (const report of await log.info({ fields: flags.fields, raw: true })) await print(report);
    log.close();
  };
  for (const name of names)
    await (isUrl(name) && !flags.document
      ? inspectRemote(name).catch(reportFailure)
      : forEachFile([name], inspect));
}

function inspectDocument(file: string, flags: Flags): Report {
  const document = openDocument(file, openOptions(flags));
  try {
    return { ...document.info(), ...(flags.fields && document.fields({ raw: true })) };
  } finally {
    document.close();
  }
}

async function inspectLog(file: string, flags: Flags): Promise<Report> {
  const log = openSequence(file, openOptions(flags));
  try {
    await withProgress(withKnownNames(file), (task) => log.ready(task));
    const info = log.info();
    return {
      ...info,
      summaries: log.summaries(),
      ...(flags.fields && log.fields({ end: info.items, raw: true })),
    };
  } finally {
    log.close();
  }
}

function printed(values: unknown[], options?: PrintOptions): string {
  const printer = new Printer({ ...options, invalidUtf8: 'replace' });
  const bytes = Buffer.concat(values.map((value) => encode(value)));
  return Buffer.concat([...printer.bytes(bytes), ...printer.end()]).toString();
}

const json = (value: unknown): string => printed([value]).trimEnd();

function describe(report: Report): string {
  const { items, size, compression, extensions, tornBytes, strayFrames, damage } = report;
  const facts: [string, string | false | 0 | undefined][] = [
    ['file', report.file],
    ['records', items !== undefined && grouped(items) + (damage ? ' before the damage' : '')],
    ['size', sized(size)],
    [
      'compressed',
      compression && `${sized(compression.size)} in ${counted(compression.frames, 'frame')}`,
    ],
    ['note', compression?.advice],
    ['index', describeIndex(report)],
    ['checksums', report.summedBytes > 0 ? `of ${sized(report.summedBytes)}` : 'none'],
    ['extensions', extensions.join(', ')],
    ['torn tail', tornBytes && `${counted(tornBytes, 'byte')} of an unfinished record`],
    [
      'joined',
      strayFrames &&
        `${counted(strayFrames, 'index frame')} among the records; \`cborseek recover\` drops them`,
    ],
    [
      'damage',
      damage && `${damage.message} (byte ${damage.offset}); \`cborseek recover\` gets past it`,
    ],
  ];
  return [
    facts.map(([name, fact]) => (fact ? `${name.padEnd(12)}${harmless(fact)}\n` : '')).join(''),
    printed((report.summaries ?? []).map(summaryRow), { format: 'table' }),
    describeFields(report),
  ]
    .filter(Boolean)
    .join('\n');
}

function describeIndex({ index, refusal, size, dataEnd, stride, nodes }: Report): string {
  if (index === 'ignored') return index;
  if (index === 'none') return 'none; `cborseek seal` adds one';
  if (index === 'refused') return `refused, since ${refusal}; \`cborseek seal\` makes a new one`;
  return `${sized(size - dataEnd)}, stride ${stride}${nodes > 0 ? `, ${counted(nodes, 'container')}` : ''}`;
}

function summaryRow({ path, missing, ranges, commonest, distinct = 0 }: FieldSummary): object {
  const counts = commonest
    ?.slice(0, SHOWN_VALUES)
    .map(({ value, count }) => `${json(value)} (${grouped(count)})`);
  if (distinct > SHOWN_VALUES) counts?.push(`${grouped(distinct - SHOWN_VALUES)} more`);
  const spans = Object.entries(ranges)
    .filter(([type]) => type !== 'text' || !ranges.time)
    .map(([, { min, max }]) => `${json(min)} to ${json(max)}`);
  return { summarized: path, missing, values: (counts ?? spans).join(', ') };
}

function describeFields({ fields = [], sampled = 1, moreFields, items }: Report): string {
  const rows = fields.map(({ path, types, records, example }) => ({
    field: path || '(the value itself)',
    type: types.join(', '),
    ...(items !== undefined && { present: `${Math.floor((100 * records) / sampled) || '<1'}%` }),
    example: example ? shortened(json(example)) : '',
  }));
  return printed(rows, { format: 'table' }) + (moreFields ? 'and more\n' : '');
}

function shortened(text: string): string {
  const characters = [...text];
  return characters.length > LONGEST_EXAMPLE
    ? `${characters.slice(0, LONGEST_EXAMPLE - 1).join('')}…`
    : text;
}
