import { Command } from 'commander';
import { failWith, harmless, nameFlagsInMessages } from './messages';
import { write } from './output';
import type { Verb } from './verbs';
import { streamOf } from './streams';

/** In the order that the help lists them. Loading only the verb that runs keeps the start quick. */
const VERBS: Record<string, () => Promise<Verb>> = {
  import: () => import('./commands/import.js'),
  cat: () => import('./commands/cat.js'),
  head: () => import('./commands/head.js'),
  tail: () => import('./commands/tail.js'),
  get: () => import('./commands/get.js'),
  grep: () => import('./commands/grep.js'),
  query: () => import('./commands/query.js'),
  count: () => import('./commands/count.js'),
  info: () => import('./commands/info.js'),
  view: () => import('./commands/view.js'),
  seal: () => import('./commands/seal.js'),
  verify: () => import('./commands/verify.js'),
  recover: () => import('./commands/recover.js'),
  prune: () => import('./commands/prune.js'),
  compress: () => import('./commands/compress.js'),
  decompress: () => import('./commands/decompress.js'),
  erase: () => import('./commands/erase.js'),
  update: () => import('./commands/update.js'),
  patch: () => import('./commands/patch.js'),
  split: () => import('./commands/split.js'),
};

const OVERVIEW = `
Data goes to standard output. Progress and messages go to standard error.
The exit status is 0 for success, 1 for a failure, 2 for wrong usage, and 3 if the
verb finished but data was lost or skipped.

Examples:
  cborseek import events.ndjson events.cbor
  cborseek get events.cbor -1 http.status
  cborseek query events.cbor --where level=error --select ts,http.path
  cborseek help query`;

/** Commander throws as soon as it has handed over its help, which may not be written by then. */
let helpWritten = Promise.resolve();

async function createProgram(firstArgument = ''): Promise<Command> {
  const { version } = require('../../package.json') as { version: string };
  const program = new Command('cborseek')
    .description('Read any record or field of a multi-GB CBOR log without decoding the rest.')
    .version(version)
    .enablePositionalOptions()
    .configureHelp({ subcommandTerm: (verb) => `${verb.name()} ${verb.usage()}` })
    .exitOverride()
    .hook('preAction', (_, verb) => nameFlagsInMessages(verb))
    .configureOutput({
      writeOut: (text) => {
        helpWritten = helpWritten.then(() => write(text));
      },
      writeErr: (text) => streamOf('stderr').write(text),
      outputError: (text, writeError) => {
        const lines = text.replace(/^error:/, 'cborseek:').split('\n');
        writeError(lines.map(harmless).join('\n'));
      },
    })
    .addHelpText('after', OVERVIEW);

  for (const name of Object.hasOwn(VERBS, firstArgument) ? [firstArgument] : Object.keys(VERBS)) {
    const { define } = await VERBS[name]!();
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

createProgram(process.argv[2])
  .then((program) =>
    program.parseAsync(withCountsSpelledOut(program, process.argv.slice(2)), { from: 'user' }),
  )
  .finally(() => helpWritten)
  .catch(failWith);
