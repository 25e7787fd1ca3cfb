// A file behind HTTP. Every reply must be just the bytes that were asked for, of the version first seen.
import { CborseekError, codeOf } from '../core/errors';
import { TAIL_BYTES, type Downloaded, type Reached, type Take } from './byte-source';
import type { Range } from './cache';
import type { Session } from './options';
import { failure, get, Setback, type Reply, type Target } from './request';

function rangeOf({
  status,
  headers,
}: Reply): { start: number; end: number; size: number } | undefined {
  const [start = NaN, last = NaN, size = NaN] =
    /^bytes (\d{1,16})-(\d{1,16})\/(\d{1,16})$/
      .exec(headers.get('content-range') ?? '')
      ?.slice(1)
      .map(Number) ?? [];
  return status === 206 && !isEncoded(headers) && start <= last && last < size
    ? { start, end: last + 1, size }
    : undefined;
}

/** Whether `fetch` decodes the reply, whose lengths and offsets are then not the file's. It passes other codings as they are. */
function isEncoded(headers: Headers): boolean {
  return (
    codingsOf(headers).some((one) => ['gzip', 'x-gzip', 'deflate', 'br'].includes(one)) ||
    isDecodedZstd(headers)
  );
}

function codingsOf(headers: Headers): string[] {
  return (headers.get('content-encoding') ?? '').toLowerCase().split(/\s*,\s*/);
}

/** A `fetch` that knows zstd may stop after the first of a file's frames, with no error (nodejs/node#64741). */
function isDecodedZstd(headers: Headers): boolean {
  return (
    codingsOf(headers).includes('zstd') &&
    'createZstdDecompress' in process.getBuiltinModule('node:zlib')
  );
}

/**
 * Whether the reply marks its own end. Otherwise it ends when the connection closes, for whatever
 * reason.
 */
function isDelimited(headers: Headers): boolean {
  return headers.has('content-length') || headers.has('transfer-encoding');
}

async function pour({ body }: Reply, { start, end }: Range, take: Take): Promise<void> {
  for await (const chunk of body) {
    if (chunk.length > end - start) throw new Setback('a reply was longer than its range');
    take(chunk, start);
    start += chunk.length;
  }
  if (start < end) throw new Setback('a reply was shorter than its range');
}

class HttpFile {
  private version: { etag: string | null; modified: string | null; size: number } | undefined;

  constructor(
    private readonly session: Session,
    private readonly target: Target,
  ) {}

  /**
   * Makes the first request. It avoids HEAD, which a signed URL does not allow. A server that
   * refuses a suffix range may still accept other ranges.
   */
  async reach(signal: AbortSignal): Promise<Reached> {
    const download: Reached['download'] = (take, stop) => this.download(take, stop);
    for (const wanted of [`-${TAIL_BYTES}`, '0-0']) {
      const parts = await get(
        this.session,
        this.target,
        { range: `bytes=${wanted}` },
        signal,
        async (reply) => {
          const range = rangeOf(reply);
          if (!range) return undefined;
          const { start, end, size } = range;
          this.version = {
            etag: reply.headers.get('etag'),
            modified: reply.headers.get('last-modified'),
            size,
          };
          if (end !== size || end - start > TAIL_BYTES) return { size };
          const tail = new Uint8Array(end - start);
          await pour(reply, range, (bytes, offset) => tail.set(bytes, offset - start));
          return { size, tail };
        },
      );
      if (parts)
        return {
          parts: { ...parts, read: this.read.bind(this) },
          download,
        };
    }
    return { download };
  }

  private async read(
    offset: number,
    length: number,
    take: Take,
    signal: AbortSignal,
  ): Promise<void> {
    // A server may give less than it is asked for, and say so.
    for (let done = 0; done < length;) {
      const from = offset + done;
      done += await this.ask(
        { range: `bytes=${from}-${offset + length - 1}` },
        signal,
        async (reply) => {
          const range = rangeOf(reply);
          if (range && range.size !== this.version!.size) throw this.changed();
          if (range?.start !== from || range.end > offset + length)
            throw new Setback(
              `the server answered ${reply.status} with other bytes than were asked for`,
            );
          await pour(reply, range, take);
          return range.end - from;
        },
      );
    }
  }

  /**
   * Downloads the whole file. After a dropped connection it resumes, if the server serves ranges of
   * the same version.
   */
  private async download(take: Take, signal: AbortSignal): Promise<Downloaded> {
    let [size, farthest] = [0, 0];
    const use = async (reply: Reply): Promise<Downloaded | undefined> => {
      const range = rangeOf(reply);
      if (range?.start !== size || range.size !== this.version?.size) {
        this.requireWhole(reply);
        take(new Uint8Array(), (size = 0));
      }
      const length = isEncoded(reply.headers) ? null : reply.headers.get('content-length');
      const stated = this.version?.size ?? (length === null ? undefined : Number(length));
      try {
        for await (const chunk of reply.body) {
          take(chunk, size);
          size += chunk.length;
        }
        if (stated !== undefined && size !== stated)
          throw new Setback('a reply had another length than the file');
      } catch (error) {
        // A try that has got farther than any before it does not count as a failure.
        if (
          !(error instanceof Setback) ||
          !this.canResume ||
          size <= farthest ||
          size >= stated! ||
          isEncoded(reply.headers)
        )
          throw error;
        farthest = size;
        return undefined;
      }
      return { mayBeCut: stated === undefined && !isDelimited(reply.headers) };
    };
    for (;;) {
      const from = farthest;
      const done = await this.ask(from > 0 ? { range: `bytes=${from}-` } : {}, signal, (reply) => {
        size = from;
        return use(reply);
      });
      if (done) return done;
    }
  }

  private get canResume(): boolean {
    return (this.version?.etag ?? this.version?.modified ?? null) !== null;
  }

  private requireWhole({ status, headers }: Reply): void {
    if (status !== 200)
      throw failure(this.target, `the server answered ${status} to a request for the whole file`);
    if (isDecodedZstd(headers))
      throw failure(
        this.target,
        'it is served with Content-Encoding: zstd, of which this version of Node may read only the start; store it without that header',
      );
  }

  private async ask<T>(
    headers: Record<string, string>,
    signal: AbortSignal,
    use: (reply: Reply) => Promise<T>,
  ): Promise<T> {
    const { version } = this;
    // A weak tag never matches, and one with no quotes may not, so those are only compared.
    const condition = version?.etag?.startsWith('"') ? { 'if-match': version.etag } : undefined;
    const bare = (etag: string): string => etag.replace(/^W\/|"/g, '');
    const differs = ({ status, headers: given }: Reply): boolean => {
      if (!version || isEncoded(given)) return false;
      const [etag, modified] = [given.get('etag'), given.get('last-modified')];
      if (status === 412 || status === 416) return true;
      return etag !== null && version.etag !== null
        ? bare(etag) !== bare(version.etag)
        : modified !== null && version.modified !== null && modified !== version.modified;
    };
    try {
      return await get(this.session, this.target, { ...headers, ...condition }, signal, (reply) => {
        if (differs(reply)) throw this.changed();
        return use(reply);
      });
    } catch (error) {
      throw version && codeOf(error) === 'ENOENT' ? this.changed() : error;
    }
  }

  private changed(): CborseekError {
    const reason =
      'the file has been replaced, changed or deleted since it was opened; open it again';
    return new CborseekError('ERR_FILE_CHANGED', reason, { file: this.target.name });
  }
}

/** @internal */
export function reachOverHttp(
  session: Session,
  target: Target,
  signal: AbortSignal,
): Promise<Reached> {
  return new HttpFile(session, target).reach(signal);
}
