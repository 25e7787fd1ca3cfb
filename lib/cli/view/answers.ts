// Each question of the page, answered from the logs as they are now.
import { Diagnosis, Printer, splitSearch } from '../..';
import { flawsOf } from '../inputs';
import { withFlagName, withKnownNames } from '../messages';
import type { SelectionFlags } from '../query/selection';
import { shownName } from '../remote';
import { askingFor, commandFor, type Asking } from './choice';
import { histogram } from './histogram';
import type { CurrentLogs } from './logs';
import type { Answer, Choice, Question, Questions, Summary } from './protocol';
import { record, rows } from './records';
import { fields, patterns, values } from './values';

type Answering = {
  [Name in keyof Questions]: (question: Question<Name>, asking: Asking) => Promise<Answer<Name>>;
};

export class Answers {
  private readonly answering: Answering = {
    status: (_, { input }) => {
      const { version, epoch } = this.logs;
      const names = this.names.map(shownName);
      return Promise.resolve({ names, logs: input.logs().length, version, epoch });
    },
    summary: (choice, asking) => this.summary(choice, asking),
    rows,
    record,
    histogram,
    fields,
    values,
    patterns,
  };

  /** `typedFlags` are the words that gave the viewer its `flags`, for the equal command. */
  constructor(
    private readonly logs: CurrentLogs,
    private readonly names: string[],
    private readonly flags: SelectionFlags,
    private readonly typedFlags: string[],
  ) {}

  has(name: string): name is keyof Questions {
    return Object.hasOwn(this.answering, name);
  }

  answer<Name extends keyof Questions>(
    name: Name,
    question: Question<Name>,
    signal: AbortSignal,
  ): Promise<Answer<Name>> {
    return this.ask(question, signal, (asking) => this.answering[name](question, asking));
  }

  /** Gives `send` what the equal command prints. */
  download(
    choice: Choice,
    format: 'ndjson' | 'csv',
    signal: AbortSignal,
    send: (chunks: AsyncIterable<Uint8Array>) => Promise<void>,
  ): Promise<void> {
    return this.ask(choice, signal, ({ log, spec }) => {
      const printer = new Printer({ format, invalidUtf8: 'replace' });
      async function* chunks(): AsyncGenerator<Uint8Array> {
        yield* printer.rows(log.query(spec));
        yield* printer.end();
      }
      return send(chunks());
    });
  }

  private ask<T>(
    choice: Choice,
    signal: AbortSignal,
    answer: (asking: Asking) => Promise<T>,
  ): Promise<T> {
    return this.logs.use(async (log) => answer(await askingFor(log, choice, this.flags, signal)));
  }

  private async summary(choice: Choice, { input, log, spec }: Asking): Promise<Summary> {
    const diagnosis = new Diagnosis();
    const count = await log.query({ ...spec, diagnosis }).count();
    const doubts = await diagnosis.doubts().catch(() => []);
    // The last record of a live log is often unfinished for a moment.
    const flaws = flawsOf(input).filter(({ isTornTail }) => !isTornTail);
    const warnings = [...doubts.map(withFlagName), ...flaws.map(({ message }) => message)];
    const { doubtfulValue } = splitSearch(choice.q);
    if (doubtfulValue)
      warnings.push(
        `"${doubtfulValue}" is read as part of a value; put text before the conditions, or put the value in quotes`,
      );
    const command = commandFor(choice, [...this.typedFlags, ...this.names.map(shownName)]);
    return { count, warnings: warnings.map(withKnownNames), command };
  }
}
