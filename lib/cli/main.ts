import { Command } from 'commander';
import { failWith, harmless, nameFlagsInMessages } from './messages';
import { write } from './output';
import { VERBS, type Verb } from './verbs';

const OVERVIEW = `
Data goes to standard output, and progress and messages to standard error.
Exit status: 0 success, 1 failure, 2 wrong usage, 3 finished but data was lost or skipped.

Examples:
  cborseek import events.ndjson events.cbor
  cborseek get events.cbor -1 http.status
  cborseek query events.cbor --where level=error --select ts,http.path
  cborseek help query`;

/** Commander throws as soon as it has handed over its help, which may not be written by then. */
let helpWritten = Promise.resolve();

function createProgram(firstArgument = ''): Command {
  const { version } = require('../../package.json') as { version: string };
  const program = new Command('cborseek')
    .description('Read any record or field of a multi-GB CBOR log without decoding the rest.')
    .version(version)
    .enablePositionalOptions()
    .exitOverride()
    .hook('preAction', (_, verb) => nameFlagsInMessages(verb))
    .configureOutput({
      writeOut: (text) => {
        helpWritten = helpWritten.then(() => write(text));
      },
      outputError: (text, writeError) => {
        const lines = text.replace(/^error:/, 'cborseek:').split('\n');
        writeError(lines.map(harmless).join('\n'));
      },
    })
    .addHelpText('after', OVERVIEW);

  // Loading only the verb that runs keeps the start quick.
  for (const name of VERBS.includes(firstArgument) ? [firstArgument] : VERBS) {
    const { define } = require(`./commands/${name}.js`) as Verb;
    define(program.command(name).showHelpAfterError(`(see cborseek ${name} --help)`));
  }
  return program;
}

// Each write of data reports its own failure, and a message that nobody can read stops no work.
for (const stream of [process.stdout, process.stderr]) stream.on('error', () => undefined);
createProgram(process.argv[2])
  .parseAsync()
  .finally(() => helpWritten)
  .catch(failWith);
