// The flags for inputs that are JSON or other text, and the test for such an input.
import { statSync } from 'node:fs';
import { Option } from 'commander';
import { INPUT_FORMATS, textFiles, type JsonOptions } from '..';
import { UsageError } from './messages';
import { isUrl } from './remote';

export interface TextFlags extends Omit<JsonOptions, 'arrivalTimes' | 'skipUnfinished'> {
  offset?: number;
  /** A file that the verb will write. */
  output?: string;
}

/** The options for text input. `formats` are extra choices for `--from`, which `import` needs. */
export function textOptions(...formats: string[]): Option[] {
  return [
    new Option('--from <format>', 'the format of text input, json by default').choices([
      ...INPUT_FORMATS,
      ...formats,
    ]),
    new Option(
      '--parse <regex>',
      'parse each line with this regular expression, whose named groups become fields',
    ).conflicts('from'),
    new Option(
      '--items <path>',
      'in JSON input, read the elements of the arrays at this path as the records',
    ),
    new Option('--keep-text', 'keep a line that is not JSON as a record with a text field'),
    new Option('--skip-invalid', 'skip lines that cannot be parsed, and exit with status 3'),
  ].map((option) => option.helpGroup('Input:'));
}

export function namesFormat({ from, parse, items }: TextFlags): boolean {
  return (from ?? parse ?? items) !== undefined;
}

/** Returns the text files that the names match, or an empty list if any name is something else. */
export function textFilesOf(names: string[], flags: TextFlags): string[] {
  if (names.some(isUrl) || flags.offset) return [];
  const files = textFiles(names, { anyContent: namesFormat(flags) });
  const output = flags.output && statSync(flags.output, { throwIfNoEntry: false });
  for (const { dev, ino } of output ? files.map((file) => statSync(file)) : []) {
    if (output && dev === output.dev && ino === output.ino)
      throw new UsageError(`${flags.output} is one of the inputs; name another file`);
  }
  return files;
}
