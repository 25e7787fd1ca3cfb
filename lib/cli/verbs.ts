import type { Command } from 'commander';

/** What each file of commands/ exports. */
export interface Verb {
  /** Gives the command its description, arguments, options and action. */
  define: (command: Command) => void;
}

/** The files of commands/, in the order that the help lists them. */
export const VERBS: readonly string[] = [
  // Getting data in
  'import',

  // Reading
  'cat',
  'head',
  'tail',
  'get',
  'grep',
  'query',
  'count',
  'info',
  'view',

  // Looking after files
  'seal',
  'verify',
  'recover',
  'prune',

  // Compressing
  'compress',
  'decompress',

  // Editing
  'erase',
  'update',
  'patch',
  'split',
];

/** The end of a verb's help: `command.addHelpText('after', examples(…))`. */
export function examples(...lines: string[]): string {
  return `\nExamples:\n${lines.map((line) => `  ${line}`).join('\n')}`;
}
