import { Command } from 'commander';
import { failWith, harmless } from './messages';
import { VERBS, type Verb } from './verbs';

const OVERVIEW = `
Data goes to standard output, and progress and messages to standard error.
Exit status: 0 success, 1 failure, 2 wrong usage, 3 finished but data was lost or skipped.

Examples:
  cborseek import events.ndjson events.cbor
  cborseek get events.cbor -1 http.status
  cborseek query events.cbor --where level=error --select ts,http.path
  cborseek help query`;

function createProgram(firstArgument = ''): Command {
  const { version } = require('../../package.json') as { version: string };
  const program = new Command('cborseek')
    .description('Read any record or field of a multi-GB CBOR log without decoding the rest.')
    .version(version)
    .enablePositionalOptions()
    .exitOverride()
    .configureOutput({
      outputError: (text, write) => {
        const lines = text.replace(/^error:/, 'cborseek:').split('\n');
        write(lines.map(harmless).join('\n'));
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

process.stdout.on('error', failWith);
createProgram(process.argv[2]).parseAsync().catch(failWith);
