// From the page's choice of records to the options of a query, and to the equal command.
import { splitSearch, type FilterOptions, type Records, type TaskOptions, type Where } from '../..';
import { queried, type Log } from '../inputs';
import { filterFor } from '../query/filter';
import type { SelectionFlags } from '../query/selection';
import type { Choice } from './protocol';

/** What an answer is made from. */
export interface Asking {
  input: Log;
  log: Records;
  /** The options for reading values, with no condition. */
  reading: FilterOptions & Pick<TaskOptions, 'signal'>;
  /** The same, with the choice. */
  spec: FilterOptions & Pick<TaskOptions, 'signal'>;
}

export async function askingFor(
  input: Log,
  { q, w, since, until }: Choice,
  flags: SelectionFlags,
  signal: AbortSignal,
): Promise<Asking> {
  const { text, condition } = splitSearch(q);
  const search: Where | undefined =
    text === undefined ? undefined : { $search: { text, ignoreCase: true, printed: true } };
  const spec = await filterFor(input, {
    ...flags,
    where: [condition ?? [], w].flat(),
    since: since || undefined,
    until: until || undefined,
    condition: search,
  });
  const reading = { ...spec, where: undefined, since: undefined, until: undefined, signal };
  return { input, log: queried(input), reading, spec: { ...spec, signal } };
}

/** For a POSIX shell. */
function quoted(word: string): string {
  return /^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
}

/** `inputs` are the files and the flags that the viewer itself was given. */
export function commandFor({ q, w, since, until }: Choice, inputs: string[]): string {
  const { text, condition } = splitSearch(q);
  return [
    'cborseek',
    ...(text === undefined ? ['query'] : ['grep', '-i', '-e', text]),
    ...[condition ?? [], w].flat().flatMap((one) => ['-w', one]),
    ...(since ? ['--since', since] : []),
    ...(until ? ['--until', until] : []),
    ...inputs,
  ]
    .map(quoted)
    .join(' ');
}
