// One GET, with its redirects, its time-outs and its retries. No error says more of a URL than its path.
import { setTimeout as sleep } from 'node:timers/promises';
import { CborseekError, codeOf } from '../core/errors';
import type { Session } from './options';

/** @internal Something to GET. */
export interface Target {
  readonly name: string;
  /** The request, with what authorizes it. */
  prepare(headers: Record<string, string>): Promise<{ url: URL; headers: Headers }>;
  /** Learns from a refusal, such as of a wrong region, and says whether another try may pass. */
  learn?(reply: Reply, explanation: string): boolean;
  /** What the user might do about a refusal. */
  advise?(status: number): string | undefined;
}

/** @internal */
export interface Reply {
  readonly status: number;
  readonly headers: Headers;
  readonly body: AsyncIterable<Uint8Array>;
}

/** @internal A temporary failure, after which the request is retried. */
export class Setback extends Error {
  /** `waitMs` is how long the server has asked us to stay away. */
  constructor(
    reason: string,
    readonly waitMs = 0,
  ) {
    super(reason);
  }
}

/** No reply came, so the server may not have been reached at all. */
class NoReply extends Setback {}

const MOST_REDIRECTS = 5;
const [FIRST_PAUSE_MS, LONGEST_PAUSE_MS] = [100, 20_000];
const LONGEST_WAIT_MS = 60_000;
const PASSING = [408, 429, 500, 502, 503, 504];
/** The statuses that are returned for the caller to interpret. */
const ANSWERS = [200, 206, 400, 412, 416, 501];
const SECRET_PARAMETER = /sig|credential|token|key|auth|policy|secret|pass/i;
/** Where clouds hand out credentials. */
const METADATA_HOST =
  /^(169\.254\.\d+\.\d+|100\.100\.100\.200|\[(fd00:ec2:|fe[89ab].:|::ffff:a9fe:).*|metadata(\.google\.internal)?\.?)$/;

/** @internal */
export function failure({ name }: Pick<Target, 'name'>, reason: string): CborseekError {
  return new CborseekError('ERR_REMOTE', reason, { file: name });
}

/** @internal Where a redirect leads, and the headers that may go there. `plain` are those with no secret. */
export function redirected(
  from: { url: URL; headers: Headers },
  location: string,
  plain: Record<string, string>,
): { url: URL; headers: Headers } | undefined {
  const url = URL.canParse(location, from.url.href) ? new URL(location, from.url) : undefined;
  if (
    !url ||
    !['https:', from.url.protocol].includes(url.protocol) ||
    url.username ||
    METADATA_HOST.test(url.hostname)
  )
    return undefined;
  if (url.origin === from.url.origin) return { url, headers: from.headers };
  // A server may repeat our query. One that it has made itself goes as it is.
  const ours = from.url.search.slice(1).split('&');
  const isSecret = (pair: string): boolean => SECRET_PARAMETER.test(pair.split('=')[0]!);
  const theirs = url.search.slice(1).split('&');
  if (ours.some(isSecret) && ours.filter(isSecret).every((pair) => theirs.includes(pair)))
    url.search = theirs.filter((pair) => !ours.includes(pair)).join('&');
  return { url, headers: new Headers(plain) };
}

/** @internal At most `most` bytes of a reply, as text. */
export async function textOf({ body }: Reply, most: number): Promise<string> {
  const chunks: Uint8Array[] = [];
  for await (const chunk of body) {
    chunks.push(chunk);
    if ((most -= chunk.length) < 0) break;
  }
  return Buffer.concat(chunks).toString();
}

class Attempt {
  private readonly stop = new AbortController();
  private readonly timer: NodeJS.Timeout;
  private readonly abort = (): void => this.stop.abort();
  private hasTimedOut = false;

  constructor(
    private readonly session: Session,
    private readonly signal: AbortSignal,
  ) {
    signal.addEventListener('abort', this.abort);
    this.timer = setTimeout(() => {
      this.hasTimedOut = true;
      this.abort();
    }, session.timeoutMs);
  }

  async send({ url, headers }: { url: URL; headers: Headers }): Promise<Reply> {
    this.signal.throwIfAborted();
    this.session.transfer.requests++;
    this.timer.refresh();
    const {
      status,
      headers: given,
      body,
    } = await fetch(url, { headers, redirect: 'manual', signal: this.stop.signal }).catch(
      (error: unknown) => this.fail(error),
    );
    return { status, headers: given, body: this.chunksOf(body) };
  }

  /** Drops what is left of any reply. */
  end(): void {
    clearTimeout(this.timer);
    this.signal.removeEventListener('abort', this.abort);
    this.abort();
  }

  private async *chunksOf(
    body: ReadableStream<Uint8Array> | null,
  ): AsyncGenerator<Uint8Array, void> {
    const reader = body?.getReader();
    for (;;) {
      const chunk = (await reader?.read().catch((error: unknown) => this.fail(error)))?.value;
      if (!chunk) return;
      this.timer.refresh();
      this.session.transfer.bytes += chunk.length;
      yield chunk;
    }
  }

  /** Throws a new error, because the original may quote the URL. */
  private fail(error: unknown): never {
    this.signal.throwIfAborted();
    if (this.hasTimedOut)
      throw new NoReply(`the server was silent for ${this.session.timeoutMs} ms`);
    const code = codeOf((error as Error).cause);
    throw new NoReply(`the connection failed${typeof code === 'string' ? ` (${code})` : ''}`);
  }
}

/** `Retry-After` is a number of seconds, or a date. */
function waitAskedBy({ headers }: Reply): number {
  const asked = headers.get('retry-after') ?? '';
  const ms = /^\d+$/.test(asked) ? 1000 * Number(asked) : Date.parse(asked) - Date.now();
  return Math.min(ms || 0, LONGEST_WAIT_MS);
}

/** Node's `fetch` ignores proxy settings unless it is told to use them. */
function adviceOnProxy(setback: Setback): string {
  const { env } = process;
  const name = ['HTTPS_PROXY', 'https_proxy', 'HTTP_PROXY', 'http_proxy'].find((one) => env[one]);
  return name && setback instanceof NoReply && !env.NODE_USE_ENV_PROXY
    ? `; Node uses ${name} only with NODE_USE_ENV_PROXY=1, from version 22.21 on`
    : '';
}

async function answerOf(
  attempt: Attempt,
  target: Target,
  headers: Record<string, string>,
): Promise<Reply> {
  let request = await target.prepare(headers);
  for (let turns = 0; turns <= MOST_REDIRECTS; turns++) {
    const reply = await attempt.send(request);
    const { status } = reply;
    if (status === 200 || status === 206) return reply;
    const explanation = await textOf(reply, 2 ** 14);
    const location = status >= 301 && status <= 308 && reply.headers.get('location');
    if (turns < 2 && target.learn?.(reply, explanation)) {
      request = await target.prepare(headers);
    } else if (location) {
      const next = redirected(request, location, headers);
      if (!next) throw failure(target, 'it redirects to a place that is not safe to ask');
      request = next;
    } else {
      // S3's own name for the cause. The rest of its reply may quote a key.
      const [, code] = /<Code>([A-Za-z]{1,60})<\/Code>/.exec(explanation) ?? [];
      if (ANSWERS.includes(status) && (status !== 400 || !code)) return reply;
      const reason = `the server answered ${status}${code ? ` (${code})` : ''}`;
      if (PASSING.includes(status) || code === 'RequestTimeout')
        throw new Setback(reason, waitAskedBy(reply));
      const advice = target.advise?.(status);
      if (status !== 404)
        throw Object.assign(failure(target, advice ? `${reason}; ${advice}` : reason), { status });
      throw Object.assign(new Error(`ENOENT: ${reason}, '${target.name}'`), {
        code: 'ENOENT',
        path: target.name,
      });
    }
  }
  throw failure(target, 'it redirects too often');
}

/** @internal Gives `use` the reply, again after each `Setback`, with pauses that grow and vary. */
export async function get<T>(
  session: Session,
  target: Target,
  headers: Record<string, string>,
  signal: AbortSignal,
  use: (reply: Reply) => T | Promise<T>,
): Promise<T> {
  for (let failures = 0; ; failures++) {
    const attempt = new Attempt(session, signal);
    let waitMs: number;
    try {
      return await use(
        await answerOf(attempt, target, { 'accept-encoding': 'identity', ...headers }),
      );
    } catch (error) {
      if (!(error instanceof Setback)) throw error;
      if (failures === session.retries)
        throw failure(
          target,
          `${error.message}, ${failures === 0 ? 'once' : `${failures + 1} times`}${adviceOnProxy(error)}`,
        );
      ({ waitMs } = error);
    } finally {
      attempt.end();
    }
    const pause =
      Math.min(FIRST_PAUSE_MS * 2 ** failures, LONGEST_PAUSE_MS) * (0.5 + Math.random() / 2);
    await sleep(Math.max(pause, waitMs), undefined, { signal }).catch(() =>
      signal.throwIfAborted(),
    );
  }
}
