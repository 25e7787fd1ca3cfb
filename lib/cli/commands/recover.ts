import type { Command } from 'commander';
import { recover, type Guess, type Loss } from '../..';
import { offsetOption, oneFile } from '../inputs';
import { seekable } from '../pipes';
import { counted, say, sayLost, UsageError, withKnownNames } from '../messages';
import { withOutput } from '../printing';
import { withProgress } from '../progress';
import { examples } from '../verbs';

interface Flags {
  salvage?: boolean;
  force?: boolean;
  json?: boolean;
  offset?: number;
  allowInvalidUtf8?: boolean;
}

/** The most losses, and the most guesses, that are listed. `--json` lists them all. */
const MOST_LISTED = 20;

export function define(command: Command): void {
  command
    .summary('copy the intact records of a damaged log')
    .description('Copy the intact records of a damaged log into a new, sealed log.')
    .argument('<file>', 'the damaged log, which is not changed, or - for standard input')
    .argument('<output>', 'the log to create')
    .option('--salvage', 'also guess where records start after the damage, and copy those records')
    .option('--allow-invalid-utf8', 'keep records whose text is not valid UTF-8')
    .option('--force', 'replace the output if it exists, which cannot be undone')
    .option('--json', 'print the full report as JSON')
    .addOption(offsetOption())
    .addHelpText('after', '\nThe exit status is 3 if anything was lost or guessed.')
    .addHelpText(
      'after',
      examples(
        'cborseek recover events.cbor fixed.cbor',
        'cborseek recover events.cbor fixed.cbor --salvage --json',
      ),
    )
    .action(run);
}

async function run(name: string, output: string, flags: Flags): Promise<void> {
  if (output === '-') throw new UsageError('the output must be a file');
  const file = await seekable(oneFile(name));
  const { salvage, offset, force: overwrite } = flags;
  const invalidUtf8 = flags.allowInvalidUtf8 ? 'replace' : 'error';
  const report = await withProgress(withKnownNames(file), (task) =>
    recover(file, output, { salvage, offset, overwrite, invalidUtf8, ...task }),
  );

  const { lost, uncertain, droppedFrames, unchecked } = report;
  for (const loss of lost.slice(0, MOST_LISTED)) say(describeLoss(loss));
  for (const guess of uncertain.slice(0, MOST_LISTED)) say(describeGuess(guess));
  if (Math.max(lost.length, uncertain.length) > MOST_LISTED) say('--json lists the rest');
  if (unchecked > 0 && lost.length > 0)
    say(
      `${counted(unchecked, 'record')} had no checksum, so other damage among them may have gone undetected`,
    );
  if (droppedFrames > 0) say(`dropped ${counted(droppedFrames, 'index frame')} of joined files`);

  const bytes = lost.reduce((sum, loss) => sum + loss.bytes, 0);
  const verdict = lost.length === 0 ? 'nothing was lost' : `lost ${counted(bytes, 'byte')}`;
  (report.complete ? say : sayLost)(
    `${output}: wrote ${counted(report.items, 'record')}; ${verdict}`,
  );
  if (flags.json) await withOutput({}, (printed) => printed.values([report]));
}

function describeLoss({ offset, bytes, item, items, message }: Loss): string {
  const records =
    item !== undefined && items ? ` (${counted(items, 'record')} from item ${item})` : '';
  return `lost ${counted(bytes, 'byte')} from byte ${offset}${records}: ${message}`;
}

function describeGuess({ start, end, offset }: Guess): string {
  return `guessed ${counted(end - start, 'record')} from byte ${offset}, now at position ${start}`;
}
