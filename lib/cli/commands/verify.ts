import type { Command } from 'commander';
import { verify, type Problem, type VerifyResult } from '../..';
import { documentOption, kindOf, parsePositive } from '../flags';
import { FILES_HELP, forEachFile, offsetOption } from '../inputs';
import { counted, harmless, markFailed, withKnownNames } from '../messages';
import { ignoreBrokenPipe, write } from '../output';
import { withOutput } from '../printing';
import { withProgress } from '../progress';
import { examples } from '../verbs';

interface Flags {
  document?: boolean;
  offset?: number;
  json?: boolean;
  maxProblems: number;
  allowInvalidUtf8?: boolean;
}

export function define(command: Command): void {
  command
    .summary('check files for damage')
    .description("Check every record of each file, along with the file's index and any checksums.")
    .argument('<files...>', FILES_HELP)
    .optionsGroup('Output:')
    .option('--json', 'print the report as one line of JSON for each file')
    .option('--max-problems <n>', 'the most problems to list for each file', parsePositive, 100)
    .optionsGroup('Input:')
    .option('--allow-invalid-utf8', 'do not report text that is not valid UTF-8 as a problem')
    .addOption(documentOption())
    .addOption(offsetOption())
    .addHelpText('after', '\nThe exit status is 1 if any file has a problem.')
    .addHelpText(
      'after',
      examples('cborseek verify events.cbor', "cborseek verify 'logs/*.cbor' --json"),
    )
    .action((names: string[], flags: Flags) => forEachFile(names, (file) => check(file, flags)));
}

async function check(path: string, flags: Flags): Promise<void> {
  const { offset, maxProblems } = flags;
  const invalidUtf8 = flags.allowInvalidUtf8 ? 'replace' : 'error';
  const file = withKnownNames(path);
  const report = await withProgress(file, (task) =>
    verify(path, { kind: kindOf(flags), offset, maxProblems, invalidUtf8, ...task }),
  );
  if (!report.ok) markFailed();
  await print(file, report, flags).catch(ignoreBrokenPipe);
}

async function print(file: string, report: VerifyResult, flags: Flags): Promise<void> {
  if (flags.json) return withOutput({}, (output) => output.values([{ file, ...report }]));

  const content = flags.document ? 'a document' : counted(report.items, 'record');
  const verdict = report.ok
    ? `ok, ${content}, ${report.sealed ? 'sealed' : 'not sealed'}${caveat(report)}`
    : counted(report.problemCount, 'problem');
  const lines = [...report.problems.map(describe), verdict];
  await write(lines.map((line) => `${harmless(`${file}: ${line}`)}\n`).join(''));
}

/** Without a checksum, a changed value that is still well-formed passes. */
function caveat({ items, unchecked }: VerifyResult): string {
  if (unchecked === 0) return '';
  if (unchecked === items) return '; it has no checksums, so only its form was checked';
  return `; only the form was checked of the last ${counted(unchecked, 'record')}, which no checksum covers yet`;
}

function describe({ code, message, item, offset }: Problem): string {
  const place = [item !== undefined && `item ${item}`, offset !== undefined && `byte ${offset}`];
  return [place.filter(Boolean).join(', '), `${message} (${code})`].filter(Boolean).join(': ');
}
