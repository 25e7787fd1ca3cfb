import { InvalidArgumentError, type Command } from 'commander';
import { parseValue, type Query, type Where } from '../..';
import { update } from '../../tools/edit';
import { parseList } from '../flags';
import { UsageError } from '../messages';
import { sayDoubts } from '../query/doubts';
import { reviseLog, revisesLog, type RevisingFlags } from '../revising';
import { examples } from '../verbs';

type Pairs = [path: string, text: string][];

interface Flags extends RevisingFlags {
  set?: Pairs;
  unset?: string[];
  rename?: Pairs;
}

export function define(command: Command): void {
  revisesLog(
    command
      .summary('change matching records (cannot be undone)')
      .description(
        'Set, remove or rename fields in the records that match. This cannot be undone, so try --dry-run first.',
      ),
  )
    .option(
      '--set <path=value>',
      'set a field; the value is parsed as JSON if possible, and is otherwise text; may be repeated',
      parsePair,
    )
    .option('--unset <paths>', 'remove these comma-separated fields', parseList)
    .option('--rename <from=to>', 'rename or move a field; may be repeated', parsePair)
    .addHelpText(
      'after',
      examples(
        'cborseek update events.cbor --where user=u42 --set user=anonymous --unset http.ip',
        'cborseek update events.cbor --all --rename msg=message',
      ),
    )
    .action(run);
}

function parsePair(text: string, earlier: Pairs = []): Pairs {
  const [, path, value] = /^([^=]+)=(.*)$/s.exec(text) ?? [];
  if (path === undefined) throw new InvalidArgumentError('Expected a path, then = and a value.');
  if (earlier.some(([other]) => other === path))
    throw new InvalidArgumentError(`${path} is given twice.`);
  return [...earlier, [path, value!]];
}

function run(log: string, flags: Flags): Promise<void> {
  const { set = [], unset = [], rename = [] } = flags;
  if (set.length + unset.length + rename.length === 0)
    throw new UsageError('give at least one change with --set, --unset or --rename');
  const changes = {
    $set: Object.fromEntries(
      set.map(([path, text]) => [path, parseValue(text, { timeZone: flags.timeZone })]),
    ),
    $unset: unset,
    $rename: Object.fromEntries(rename),
  };
  return reviseLog(
    log,
    flags,
    'changed',
    (where, options) => update(log, where, changes, options),
    async (matching) => {
      await refuseNumbersOverText(set, matching);
      await sayAbsentPaths(unset, matching);
    },
  );
}

/** A path such as `users.*.email` is another tool's syntax, and would remove nothing. */
async function sayAbsentPaths(paths: string[], matching: (also: Where) => Query): Promise<void> {
  const odd = paths.filter((path) => /[*[]/.test(path));
  for (const path of odd) await sayDoubts(matching({ [path]: { $exists: true } }).diagnose());
}

/** A version such as 1.10, or a hash such as 1234e56, only looks like a number. */
async function refuseNumbersOverText(set: Pairs, matching: (also: Where) => Query): Promise<void> {
  for (const [path, text] of set) {
    if (!/^-?\d/.test(text) || typeof parseValue(text) === 'string') continue;
    if ((await matching({ [path]: { $type: 'string' } }).count()) === 0) continue;
    const number = `{"${/^-?\d+$/.test(text) ? '$integer' : '$float'}":"${text}"}`;
    throw new UsageError(
      `${path} holds text, and ${text} reads as a number; write --set '${path}="${text}"' for the text, or --set '${path}=${number}' for the number`,
    );
  }
}
