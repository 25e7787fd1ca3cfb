// Questions to the server.
import { useEffect, useRef, useState } from 'preact/hooks';
import type { Answer, Question, Questions } from '../lib/cli/view/protocol';

const UNREACHABLE = 'The viewer cannot be reached. Is `cborseek view` still running?';

export function addressOf(name: string, question: object): string {
  return `${name}?${new URLSearchParams({ ask: JSON.stringify(question) })}`;
}

/** Rejects with an error whose message is for the user. Aborting stops the server's scan too. */
export async function ask<Name extends keyof Questions>(
  name: Name,
  question: Question<Name>,
  signal?: AbortSignal,
): Promise<Answer<Name>> {
  const response = await fetch(addressOf(name, question), { signal }).catch(() => undefined);
  const body: unknown = await response?.json().catch(() => undefined);
  if (response?.ok && body !== undefined) return body as Answer<Name>;
  throw new Error((body as { error?: string } | undefined)?.error ?? UNREACHABLE);
}

export interface Asked<T> {
  /** While a new question is on its way, this is the answer to the last. */
  answer?: T;
  error?: string;
  isLoading: boolean;
}

/**
 * Asks whenever the question changes, which cancels the last. A new `version` of the files asks again,
 * but only once the last answer has come, or a busy log would never get one.
 */
export function useAnswer<Name extends keyof Questions>(
  name: Name,
  question: Question<Name>,
  version = 0,
): Asked<Answer<Name>> {
  const key = JSON.stringify(question);
  const [settled, setSettled] = useState<{
    key: string;
    version: number;
    answer?: Answer<Name>;
    error?: string;
  }>();
  const isLoading = settled?.key !== key;
  const asking = useRef<AbortController | undefined>(undefined);

  const start = (): void => {
    asking.current?.abort();
    const { signal } = (asking.current = new AbortController());
    const settle = (outcome: { answer?: Answer<Name>; error?: string }): void => {
      if (signal.aborted) return;
      asking.current = undefined;
      setSettled({ key, version, ...outcome });
    };
    ask(name, question, signal).then(
      (answer) => settle({ answer }),
      (error: Error) => settle({ error: error.message }),
    );
  };
  useEffect(() => {
    start();
    return () => asking.current?.abort();
  }, [key]);
  useEffect(() => {
    if (!asking.current && settled?.version !== version) start();
  }, [version, settled]);
  return { answer: settled?.answer, error: isLoading ? undefined : settled.error, isLoading };
}
