import { statSync } from 'node:fs';
import type { Command } from 'commander';
import {
  encode,
  openDataset,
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
  isOneFile,
  logsIn,
  offsetOption,
  openOptions,
  withTextFilesNamed,
  type InputFlags,
  type NamedLog,
} from '../inputs';
import { counted, grouped, harmless, reportFailure, sized, withKnownNames } from '../messages';
import { write } from '../output';
import { withProgress } from '../progress';
import { isUrl, openUrls } from '../remote';
import { textFilesOf, textOptions } from '../text';
import { examples } from '../verbs';

interface Flags extends InputFlags {
  json?: boolean;
  fields?: boolean;
  document?: boolean;
}

type Report = DocumentInfo & Partial<SequenceInfo & FieldSurvey> & { summaries?: FieldSummary[] };
type Tables = Partial<Pick<Report, 'summaries' | 'items' | keyof FieldSurvey>>;
type Fact = [label: string, text: string | false | 0 | undefined];

const SHOWN_VALUES = 8;
const LONGEST_EXAMPLE = 60;

export function define(command: Command): void {
  command
    .summary('describe logs and their fields')
    .description(
      'Describe each log: its record count, size, index, field summaries and any damage.',
    )
    .argument('<files...>', FILES_HELP)
    .optionsGroup('Output:')
    .option(
      '--fields',
      'also list the fields of the records, with their types and an example of each',
    )
    .option('--json', 'print the report as one line of JSON for each file')
    .optionsGroup('Input:')
    .addOption(documentOption())
    .addOption(indexModeOption())
    .addOption(offsetOption());
  for (const option of textOptions()) command.addOption(option);
  command
    .addHelpText(
      'after',
      examples('cborseek info events.cbor --fields', "cborseek info 'logs/*.cbor' --json"),
    )
    .action(run);
}

async function run(names: string[], flags: Flags): Promise<void> {
  let gap = '';
  const print = async (text: string): Promise<void> => {
    await write(gap + text);
    gap = flags.json ? '' : '\n';
  };
  const printFile = (report: Report): Promise<void> =>
    print(flags.json ? printed([report]) : describe(report));
  const inspect = async (file: string): Promise<void> => {
    const name = withKnownNames(file);
    const isText = textFilesOf([file], flags).length > 0;
    const input = { name, source: { files: [file] }, isPiped: name !== file };
    const cbor = isText
      ? await (await import('../conversion.js')).convertedCopy(input, flags)
      : file;
    const found = flags.document ? inspectDocument(cbor, flags) : await inspectLog(cbor, flags);
    if (!isText) return printFile({ ...found, file: name });
    const { items, fields, sampled, moreFields } = found;
    const report = { file: name, text: true, size: statSync(file).size, items };
    const survey = fields && { fields, sampled, moreFields };
    await print(
      flags.json ? printed([{ ...report, ...survey }]) : describeText({ ...report, ...survey }),
    );
  };
  const inspectRemote = async (name: string): Promise<void> => {
    const log = await openUrls([name], openOptions(flags));
    const [files, logs] = [await log.info({ fields: flags.fields, raw: true }), log.logs()];
    log.close();
    let next = 0;
    for (const [number, { name: logName }] of logs.entries()) {
      const first = next++;
      const end = logs[number + 1]?.start ?? Infinity;
      while (next < files.length && files[next]!.start < end) next++;
      const own = files.slice(first, next);
      if (flags.json || own.length < 2) for (const file of own) await printFile(file);
      else await print(describeSegments(logName, own, { ...own.at(-1), summaries: [] }));
    }
  };
  const inspectRotated = async ({ name, inputs }: NamedLog): Promise<void> => {
    const log = openDataset(inputs, openOptions(flags));
    try {
      await withProgress(name, (task) => log.ready(task));
      const { files, end } = log.info();
      const fields = flags.fields ? log.fields({ end, raw: true }) : {};
      await print(describeSegments(name, files, { summaries: log.summaries(), ...fields }));
    } finally {
      log.close();
    }
  };

  for (const { name, inputs } of flags.json || flags.document
    ? withTextFilesNamed(names, flags).map(alone)
    : logsOrNames(names, flags)) {
    if (isUrl(name) && !flags.document) await inspectRemote(name).catch(reportFailure);
    else if (flags.json || flags.document || (inputs.length === 1 && isOneFile(inputs[0]!)))
      await forEachFile(inputs, inspect);
    // Each segment is then described by itself, which shows the one at fault.
    else await inspectRotated({ name, inputs }).catch(() => forEachFile(inputs, inspect));
  }
}

const alone = (name: string): NamedLog => ({ name, inputs: [name] });

/**
 * An input that cannot be opened is not reported here. It fails when its turn comes to be
 * described.
 */
function logsOrNames(names: string[], flags: Flags): NamedLog[] {
  try {
    return logsIn(names, flags);
  } catch {
    return names.map(alone);
  }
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
  const { items, size, compression, extensions, damage } = report;
  return withTables(report, [
    ['file', report.file],
    ['records', items !== undefined && grouped(items) + (damage ? ' before the damage' : '')],
    ['size', sized(size)],
    [
      'compressed',
      compression && `${sized(compression.size)} in ${counted(compression.frames, 'frame')}`,
    ],
    ['index', describeIndex(report)],
    ['checksums', report.summedBytes > 0 ? `of ${sized(report.summedBytes)}` : 'none'],
    ['extensions', extensions.join(', ')],
    ...coverageOf([report]),
    ...flawsOf(report),
  ]);
}

function describeText(report: Tables & { file: string; size: number }): string {
  return withTables(report, [
    ['file', report.file],
    ['records', report.items !== undefined && grouped(report.items)],
    ['size', sized(report.size)],
    ['index', 'none, since it is text; `cborseek import` makes a log that has one'],
  ]);
}

function coverageOf(reports: Report[]): Fact[] {
  const all = reports.flatMap(({ stripes }) => stripes ?? []);
  const total = (name: 'count' | 'outside' | 'records' | 'bytes'): number =>
    all.reduce((sum, stripes) => sum + stripes[name], 0);
  const paths = (name: 'columns' | 'filters' | 'words'): Fact => [
    name,
    [...new Set(all.flatMap((stripes) => stripes[name]))]
      .map((path) => path || 'all text')
      .join(', '),
  ];
  const outside = total('outside') > 0 ? `; ${grouped(total('outside'))} in a side file` : '';
  const size = `${sized(total('bytes'))} for ${counted(total('records'), 'record')}`;
  return [
    ['stripes', all.length > 0 && `${grouped(total('count'))}, of ${size}${outside}`],
    ...(['columns', 'filters', 'words'] as const).map(paths),
  ];
}

function flawsOf({ compression, tornBytes, strayFrames, damage }: Report): Fact[] {
  return [
    ['note', compression?.advice],
    ['torn tail', tornBytes && `${counted(tornBytes, 'byte')} of an unfinished record`],
    [
      'joined',
      strayFrames &&
        `${counted(strayFrames, 'index frame')} among the records; \`cborseek recover\` drops them`,
    ],
    [
      'damage',
      damage &&
        `${damage.message} (byte ${damage.offset}); \`cborseek recover\` copies what can be read`,
    ],
  ];
}

/** Describes a rotated log as a whole. A segment is named only if it has a flaw. */
function describeSegments(
  name: string,
  segments: (Report & { start: number })[],
  tables: Tables,
): string {
  const total = (amountOf: (segment: Report) => number | undefined): number =>
    segments.reduce((sum, segment) => sum + (amountOf(segment) ?? 0), 0);
  const { start } = segments[0]!;
  const [items, compressed] = [
    total(({ items }) => items),
    total(({ compression }) => compression && 1),
  ];
  const open = total(({ index }) => Number(index === 'none'));
  const kinds = [
    compressed && `${grouped(compressed)} compressed`,
    open && `${grouped(open)} not sealed`,
  ].filter(Boolean);
  const flaws = segments.flatMap((segment) => {
    const own: Fact[] = [
      ['index', segment.index === 'refused' && describeIndex(segment)],
      ...flawsOf(segment),
    ];
    return own.map(([label, flaw]): Fact => [label, flaw && `${segment.file}: ${flaw}`]);
  });
  return withTables({ ...tables, items }, [
    ['log', name],
    ['records', grouped(items) + (start > 0 ? `, from position ${grouped(start)} on` : '')],
    ['segments', [grouped(segments.length), ...kinds].join(', ')],
    ['size', sized(total(({ size }) => size))],
    ['on disk', compressed && sized(total(({ size, compression }) => compression?.size ?? size))],
    ...coverageOf(segments),
    ...flaws,
  ]);
}

function withTables(tables: Tables, facts: Fact[]): string {
  return [
    facts.map(([name, fact]) => (fact ? `${name.padEnd(12)}${harmless(fact)}\n` : '')).join(''),
    printed((tables.summaries ?? []).map(summaryRow), { format: 'table' }),
    describeFields(tables),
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

function summaryRow(summary: FieldSummary): object {
  const { path, missing, unreadable, ranges, commonest, distinct = 0 } = summary;
  const counts = commonest
    ?.slice(0, SHOWN_VALUES)
    .map(({ value, count }) => `${json(value)} (${grouped(count)})`);
  if (distinct > SHOWN_VALUES) counts?.push(`${grouped(distinct - SHOWN_VALUES)} more`);
  const spans = Object.entries(ranges)
    .filter(([type]) => type !== 'text' || !ranges.time)
    .map(([type, { min, max }]) =>
      // The bounds of strings may be shortened, so no record need have them as values.
      type === 'text' || type === 'bytes'
        ? `>= ${json(min)} and <= ${json(max)}`
        : `${json(min)} to ${json(max)}`,
    );
  const values = (counts ?? spans).join(', ');
  return {
    summarized: path,
    missing,
    ...(unreadable > 0 && { 'not covered': unreadable }),
    ...(values && { values }),
  };
}

function describeFields({ fields = [], sampled = 1, moreFields, items }: Tables): string {
  const rows = fields.map(({ path, types, records, example }) => ({
    field: path || '(the value itself)',
    type: types.join(', '),
    ...(items !== undefined && { present: `${Math.floor((100 * records) / sampled) || '<1'}%` }),
    ...(example !== undefined && { example: shown(example) }),
  }));
  return printed(rows, { format: 'table' }) + (moreFields ? 'and more\n' : '');
}

/** A table puts text in quotes if it looks like a number, so a number goes in as it is. */
function shown(example: unknown): unknown {
  const text = json(example);
  if (/^[-\dtfn]/.test(text) && text.length <= LONGEST_EXAMPLE) return example;
  const characters = [...text];
  return characters.length > LONGEST_EXAMPLE
    ? `${characters.slice(0, LONGEST_EXAMPLE - 1).join('')}…`
    : text;
}
