// The viewer's HTTP server. It only reads, and answers only those who know its address.
import { randomBytes, timingSafeEqual } from 'node:crypto';
import { once } from 'node:events';
import { readFile } from 'node:fs/promises';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { describe, UsageError, withKnownNames } from '../messages';
import type { Answers } from './answers';
import type { Choice } from './protocol';

const LOOPBACK = '127.0.0.1';
/** Another site's name can be made to point here. Any port will do, since a tunnel has its own. */
const LOOPBACK_HOST = /^(?:127\.0\.0\.1|localhost|\[::1\])(?::\d+)?$/i;
/** A question's conditions are in its address. */
const MOST_HEADER_BYTES = 2 ** 20;

const HEADERS = {
  'content-security-policy':
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
  'cross-origin-resource-policy': 'same-origin',
  'referrer-policy': 'no-referrer',
  'x-content-type-options': 'nosniff',
  'cache-control': 'no-store',
};
const PAGE_FILES = new Map([
  ['', { file: 'index.html', type: 'text/html' }],
  ['page.js', { file: 'page.js', type: 'text/javascript' }],
  ['page.css', { file: 'page.css', type: 'text/css' }],
  ['icon.svg', { file: 'icon.svg', type: 'image/svg+xml' }],
]);
const DOWNLOADS = new Map([
  ['matches.ndjson', { format: 'ndjson', type: 'application/x-ndjson' }],
  ['matches.csv', { format: 'csv', type: 'text/csv' }],
] as const);

const newSecret = (): string => randomBytes(16).toString('hex');

function isSecret(given: string, secret: string | undefined): boolean {
  const [a, b] = [Buffer.from(given), Buffer.from(secret ?? '')];
  return secret !== undefined && a.length === b.length && timingSafeEqual(a, b);
}

function send(response: ServerResponse, status: number, type: string, body: string | Buffer): void {
  response.writeHead(status, { ...HEADERS, 'content-type': `${type}; charset=utf-8` }).end(body);
}

function redirect(response: ServerResponse, location: string): void {
  response.writeHead(303, { ...HEADERS, location }).end();
}

/** Whatever else it has is checked by the library, as any option is. */
function questionIn(query: URLSearchParams): Choice {
  try {
    return {
      q: '',
      w: [],
      since: '',
      until: '',
      ...(JSON.parse(query.get('ask') ?? '{}') as object),
    };
  } catch {
    throw new UsageError('the question is not JSON');
  }
}

export class ViewServer {
  private readonly token = newSecret();
  /** Other users can read a browser's arguments, so it is started with an address that works once. */
  private ticket: string | undefined;
  private origin = '';

  constructor(private readonly answers: Answers) {}

  /** Returns the address of the page. */
  async listen(port: number): Promise<string> {
    const server = createServer({ maxHeaderSize: MOST_HEADER_BYTES }, (request, response) => {
      this.respond(request, response).catch((error: unknown) => {
        // A download that is cut off must not pass for a whole one.
        if (response.headersSent) return void response.destroy();
        const body = JSON.stringify({ error: withKnownNames(describe(error)) });
        send(response, 400, 'application/json', body);
      });
    });
    await once(server.listen(port, LOOPBACK), 'listening');
    this.origin = `http://${LOOPBACK}:${(server.address() as AddressInfo).port}`;
    return `${this.origin}/${this.token}/`;
  }

  /** An address that leads to the page, the first time that it is used. */
  addressForOneUse(): string {
    return `${this.origin}/${(this.ticket = newSecret())}/`;
  }

  private async respond(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const [, secret = '', name, query] =
      /^\/([^/?]*)(?:\/([^?]*))?(?:\?(.*))?$/s.exec(request.url!) ?? [];
    if (!LOOPBACK_HOST.test(request.headers.host ?? ''))
      return send(
        response,
        403,
        'text/plain',
        'The viewer answers only on 127.0.0.1 or localhost.\n',
      );
    if (isSecret(secret, this.ticket)) {
      this.ticket = undefined;
      return redirect(response, `/${this.token}/`);
    }
    if (!isSecret(secret, this.token))
      return send(
        response,
        403,
        'text/plain',
        'Use the whole address that `cborseek view` printed.\n',
      );
    if (request.method !== 'GET')
      return send(response, 405, 'text/plain', 'The viewer only reads.\n');
    if (name === undefined) return redirect(response, `/${this.token}/`);

    const page = PAGE_FILES.get(name);
    if (page) {
      // This code runs from dist/bundle.
      const folder = join(__dirname, '../viewer');
      return send(response, 200, page.type, await readFile(join(folder, page.file)));
    }
    const left = new AbortController();
    response.once('close', () => left.abort());
    await this.answer(name, questionIn(new URLSearchParams(query)), response, left.signal);
  }

  private async answer(
    name: string,
    question: Choice,
    response: ServerResponse,
    signal: AbortSignal,
  ): Promise<void> {
    if (this.answers.has(name)) {
      const answer = await this.answers.answer(name, question, signal);
      return send(response, 200, 'application/json', JSON.stringify(answer));
    }
    const download = DOWNLOADS.get(name as 'matches.csv');
    if (!download) return send(response, 404, 'text/plain', 'There is no such page.\n');
    await this.answers.download(question, download.format, signal, (chunks) => {
      response.writeHead(200, {
        ...HEADERS,
        'content-type': `${download.type}; charset=utf-8`,
        'content-disposition': `attachment; filename="${name}"`,
      });
      return pipeline(chunks, response);
    });
  }
}
