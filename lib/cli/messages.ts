// What the command says on standard error, and how it ends.
import { constants } from 'node:os';
import { CommanderError, type Command } from 'commander';
import { messageNaming, type Advice, type Doubt } from '..';
import { isTerminal, streamOf } from './streams';

const enum Exit {
  Failure = 1,
  Usage,
  DataLost,
  /** Plus the number of the signal, as shells report it. */
  Signalled = 128,
}

/** The command line is wrong. It exits with status 2. */
export class UsageError extends Error {}

/** The signals that ask a verb to stop. */
export const STOP_SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;
export type StopSignal = (typeof STOP_SIGNALS)[number];

/** A signal stopped the work. */
export class Interrupted extends Error {
  constructor(readonly signal: StopSignal) {
    super(`stopped by ${signal}`);
  }
}

/** Control characters, and the marks that reorder the text around them. */
const ACTS_ON_TERMINAL = /[\p{Cc}\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069]/gu;

/** Escapes the characters that a terminal would interpret instead of showing. */
export function harmless(text: string): string {
  return text.replace(ACTS_ON_TERMINAL, (character) =>
    character === '\n' || character === '\r' || character === '\t'
      ? JSON.stringify(character).slice(1, -1)
      : `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
}

const aliases = new Map<string, string>();

/** From now on, messages call a temporary file by the name that the user knows. */
export function nameInMessages(file: string, name: string): void {
  aliases.set(file, name);
}

export function withKnownNames(text: string): string {
  for (const [file, name] of aliases) text = text.replaceAll(file, () => name);
  return text;
}

const flags = new Map<string, string>();

/** From now on, a message of the library's can name this verb's flags in place of its own options. */
export function nameFlagsInMessages(verb: Command): void {
  for (const option of verb.options) flags.set(option.attributeName(), option.long!);
}

/**
 * Returns the message of an error or a `Doubt`, with flags in place of library options. An error's
 * `cause` may list the doubts that its message quotes.
 */
export function withFlagName(subject: Advice & { message: string; cause?: unknown }): string {
  const { option = '', value = true } = subject;
  const name = flags.get(option);
  const isWord = typeof value === 'string' && /^\w+$/.test(value);
  const quoted = isWord ? value : `'${JSON.stringify(value).replaceAll("'", "'\\''")}'`;
  const flag = value === true ? name : name && `${name} ${quoted}`;
  const doubts = Array.isArray(subject.cause) ? (subject.cause as Doubt[]) : [];
  return doubts.reduce(
    (message, doubt) => message.replace(doubt.message, () => withFlagName(doubt)),
    flag === undefined ? subject.message : messageNaming(subject, flag),
  );
}

/** Prints one line on standard error. */
export function say(message: string): void {
  // A progress bar may hold the line.
  const erase = isTerminal('stderr') ? '\r\x1b[K' : '';
  streamOf('stderr').write(`${erase}cborseek: ${harmless(withKnownNames(message))}\n`);
}

/** Says what was lost or skipped. The command goes on, and ends with status 3 unless it fails. */
export function sayLost(message: string): void {
  say(message);
  process.exitCode ??= Exit.DataLost;
}

/** Sets the exit status to 1 without stopping the command. */
export function markFailed(): void {
  process.exitCode = Exit.Failure;
}

/** `1,204`. `toLocaleString` would load the locale data, which costs more than most verbs take. */
export function grouped(count: number): string {
  return String(count).replace(/\B(?=(\d{3})+$)/g, ',');
}

/** `1,204 records` */
export function counted(count: number, noun: string): string {
  return `${grouped(count)} ${noun}${count === 1 ? '' : 's'}`;
}

/** `12.3 MiB` */
export function sized(bytes: number): string {
  const units = ['KiB', 'MiB', 'GiB', 'TiB'];
  const power = Math.min(Math.floor(Math.log2(bytes) / 10), units.length);
  return power < 1
    ? counted(bytes, 'byte')
    : `${(bytes / 1024 ** power).toFixed(1)} ${units[power - 1]}`;
}

/** Whether the reader closed the pipe, as `| head` does. */
export function isBrokenPipe(error: unknown): boolean {
  return (error as NodeJS.ErrnoException).code === 'EPIPE';
}

/** Ends the process with its current exit status. */
export function endQuietly(): never {
  process.exit();
}

let failureStatus = Exit.Failure;

/** Makes failures exit with status 2, for a verb whose status 1 means that nothing matched. */
export function failAsGrepDoes(): void {
  failureStatus = Exit.Usage;
}

/** Ends the process with the message and the status that an error calls for. */
export function failWith(error: unknown): never {
  if (error instanceof CommanderError) process.exit(error.exitCode && Exit.Usage);
  if (isBrokenPipe(error)) endQuietly();
  say(describe(error));
  const status = statusFor(error);
  process.exit(status === Exit.Failure ? failureStatus : status);
}

/** As {@link failWith}, but the command goes on if only one of its inputs is at fault. */
export function reportFailure(error: unknown): void {
  if (isBrokenPipe(error) || statusFor(error) !== Exit.Failure) failWith(error);
  sayFailure(error);
  markFailed();
}

/** Reports an error that did not prevent the work, and leaves the exit status unchanged. */
export function sayFailure(error: unknown): void {
  say(describe(error));
}

function statusFor(error: unknown): number {
  const { code } = error as NodeJS.ErrnoException;
  if (error instanceof Interrupted) return Exit.Signalled + constants.signals[error.signal];
  return error instanceof UsageError || code === 'ERR_INVALID_ARGUMENT' ? Exit.Usage : Exit.Failure;
}

/** An error's message, in the command's terms. */
export function describe(thrown: unknown): string {
  const error = thrown as NodeJS.ErrnoException;
  const { code, message, path } = error;
  if (code === 'ERR_MALFORMED' && !message.includes('cborseek recover'))
    return `${message}; \`cborseek recover\` copies what can be read`;
  // `ENOENT: no such file or directory, open 'x'` becomes `x: no such file or directory`.
  const reason = /^E[A-Z]+: (.+?), (?:\w+$|(?:\w+ )?')/s.exec(message)?.[1];
  if (reason === undefined) return withFlagName(error);
  return path === undefined ? reason : `${path}: ${reason}`;
}
