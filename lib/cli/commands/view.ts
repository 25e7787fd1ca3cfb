import { spawn } from 'node:child_process';
import { InvalidArgumentError, type Command } from 'commander';
import { openDataset } from '../..';
import { limitOptions, readsValues } from '../flags';
import {
  FILES_HELP,
  indexModeOption,
  localFilesOf,
  offsetOption,
  openLog,
  openOptions,
  withOmissionsSaid,
} from '../inputs';
import { say } from '../messages';
import { write } from '../output';
import type { SelectionFlags } from '../query/selection';
import { isUrl } from '../remote';
import { namesFormat, textFilesOf, textOptions } from '../text';
import { examples } from '../verbs';
import { Answers } from '../view/answers';
import { CurrentLogs } from '../view/logs';
import { ViewServer } from '../view/server';
import { isTerminal } from '../streams';

interface Flags extends SelectionFlags {
  port?: number;
  open: boolean;
}

export function define(command: Command): void {
  command
    .summary('browse logs in a web browser')
    .description(
      'Start a local web server, and open a page on which to scroll, search and chart the logs.',
    )
    .argument('<files...>', FILES_HELP)
    .optionsGroup('Server:')
    .option('--port <n>', 'the port to listen on at 127.0.0.1 (default: any free port)', parsePort)
    .option('--no-open', 'print the address without opening a browser')
    .optionsGroup('Input:');
  for (const option of [...textOptions(), indexModeOption(), offsetOption(), ...limitOptions()])
    command.addOption(option);
  readsValues(command)
    .addHelpText(
      'after',
      examples(
        'cborseek view logs',
        'cborseek view access.log --from combined',
        'service | cborseek view - --port 8080 --no-open',
      ),
    )
    .action(view);
}

function parsePort(text: string): number {
  if (/^\d{1,5}$/.test(text) && Number(text) <= 65_535) return Number(text);
  throw new InvalidArgumentError('Expected a port from 0 to 65535.');
}

/** The flags that were given and that `query` takes too. */
function typedFlagsOf(command: Command): string[] {
  return command.options.flatMap((option) => {
    const name = option.attributeName();
    if (name === 'port' || name === 'open' || command.getOptionValueSource(name) !== 'cli')
      return [];
    return option.required ? [option.long!, String(command.getOptionValue(name))] : option.long!;
  });
}

function openBrowser(address: string): void {
  const launchers: Partial<Record<string, string>> = { darwin: 'open', win32: 'explorer' };
  spawn(launchers[process.platform] ?? 'xdg-open', [address], { stdio: 'ignore', detached: true })
    .on('error', () => say('no browser could be started; open the address yourself'))
    .unref();
}

async function view(names: string[], flags: Flags, command: Command): Promise<void> {
  const files = names.some(isUrl) ? [] : await localFilesOf(names, { ...flags, follow: true });
  const log = names.some(isUrl)
    ? await openLog(names, flags)
    : withOmissionsSaid(openDataset(files, openOptions(flags)));
  const logs = new CurrentLogs(log, files, flags);
  // A file that is followed keeps its lines of text, which `query` does only when it is told to.
  const keepsText =
    !namesFormat(flags) &&
    !(flags.keepText ?? flags.skipInvalid) &&
    names.some((name) => textFilesOf([name], flags).length > 0);
  const typedFlags = [...typedFlagsOf(command), ...(keepsText ? ['--keep-text'] : [])];
  const server = new ViewServer(new Answers(logs, names, flags, typedFlags));
  const address = await server.listen(flags.port ?? 0).catch((error: NodeJS.ErrnoException) => {
    if (error.code !== 'EADDRINUSE') throw error;
    throw new Error(`port ${flags.port} is in use; leave out --port to take a free one`);
  });
  await write(`${address}\n`);
  if (isTerminal('stderr')) say('press Ctrl-C to stop');
  if (flags.open) openBrowser(server.addressForOneUse());
}
