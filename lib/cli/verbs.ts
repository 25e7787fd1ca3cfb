import type { Command } from 'commander';

/** What each file of commands/ exports. */
export interface Verb {
  /** Gives the command its description, arguments, options and action. */
  define: (command: Command) => void;
}

/** The end of a verb's help: `command.addHelpText('after', examples(…))`. */
export function examples(...lines: string[]): string {
  return `\nExamples:\n${lines.map((line) => `  ${line}`).join('\n')}`;
}
