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

/** `head -5` and `tail -20`. A number after another flag is that flag's value. */
function withCountsSpelledOut(program: Command, words: string[]): string[] {
  if (words[0] !== 'head' && words[0] !== 'tail') return words;
  const takesValue = (word: string): boolean =>
    program.commands[0]!.options.some(
      ({ short, long, required }) => required && (word === short || word === long),
    );
  const end = words.includes('--') ? words.indexOf('--') : words.length;
  return words.map((word, k) =>
    k < end && /^-\d+$/.test(word) && !takesValue(words[k - 1]!)
      ? `--records=${word.slice(1)}`
      : word,
  );
}

// Each write of data reports its own failure, and a message that nobody can read stops no work.
for (const stream of [process.stdout, process.stderr]) stream.on('error', () => undefined);
const program = createProgram(process.argv[2]);
program
  .parseAsync(withCountsSpelledOut(program, process.argv.slice(2)), { from: 'user' })
  .finally(() => helpWritten)
  .catch(failWith);
