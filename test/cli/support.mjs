import { createWriter } from 'cborseek';
import { cborseek, parseLines } from '../support/cli.mjs';

export function writeLog(file, values, options) {
  const writer = createWriter(file, options);
  for (const value of values) writer.write(value);
  writer.close();
  return file;
}

/** The output of a run that must succeed with nothing to say. */
export function output(args, options) {
  const { status, stdout, stderr } = cborseek(args, options);
  expect({ status, stderr }).toEqual({ status: 0, stderr: '' });
  return stdout;
}

export const records = (args, options) => parseLines(output(args, options));

/** Matches a run by its status and its message. */
export const ended = (status, message) =>
  expect.objectContaining({ status, stderr: expect.stringMatching(message) });
