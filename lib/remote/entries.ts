// Finds the files that the argument of `openRemote` names. No error quotes it, since it may hold a secret.
import { types } from 'node:util';
import { integerIn, isBytes, refuse } from '../core/arguments';
import { codeOf } from '../core/errors';
import { notFound } from '../files/system-errors';
import { logsInBucket } from '../logs/bucket';
import { firstPositionOf } from '../sources/positions';
import type { ByteSource, Entry, Reached, Take } from './byte-source';
import { reachOverHttp } from './http-file';
import { headersOf, type Session } from './options';
import { failure, type Target } from './request';
import { Bucket } from './s3';

/** @internal */
export type RemoteName = string | URL | ByteSource;

/** @internal The files in the order of their records. The first record has the position `start`. */
export interface Entries {
  readonly start: number;
  readonly entries: readonly Entry[];
}

const DOWNLOAD_BYTES = 4 * 2 ** 20;

function overHttp(session: Session, target: Target): Entry {
  return { name: target.name, reach: (signal) => reachOverHttp(session, target, signal) };
}

function ofUrl(session: Session, text: string): Entry {
  if (!/^https?:\/\//i.test(text) || !URL.canParse(text))
    refuse('a remote log is an http://, https:// or s3:// URL, or { size, read }');
  const url = new URL(text);
  const { unescape } = process.getBuiltinModule('node:querystring');
  const own = headersOf(session);
  if (url.username || url.password)
    own.set(
      'authorization',
      `Basic ${Buffer.from(unescape(`${url.username}:${url.password}`)).toString('base64')}`,
    );
  url.username = url.password = '';
  const prepare: Target['prepare'] = (headers) =>
    Promise.resolve({ url, headers: new Headers({ ...Object.fromEntries(own), ...headers }) });
  return overHttp(session, { name: url.origin + url.pathname, prepare });
}

function ofByteSource(session: Session, source: ByteSource): Entry {
  const size = integerIn('the size of a source', source.size, 0);
  const name = source.name ?? 'the source';
  const read = async (
    offset: number,
    length: number,
    take: Take,
    signal: AbortSignal,
  ): Promise<void> => {
    session.transfer.requests++;
    const given = await source.read(offset, length, signal);
    const bytes = types.isArrayBuffer(given) ? new Uint8Array(given) : given;
    if (!isBytes(bytes) || bytes.length !== length)
      throw failure({ name }, `\`read\` did not give the ${length} bytes at offset ${offset}`);
    session.transfer.bytes += length;
    take(bytes, offset);
  };
  const download: Reached['download'] = async (take, signal) => {
    for (let offset = 0; offset < size; offset += DOWNLOAD_BYTES) {
      signal.throwIfAborted();
      await read(offset, Math.min(DOWNLOAD_BYTES, size - offset), take, signal);
    }
    return { mayBeCut: false };
  };
  return { name, reach: () => Promise.resolve({ parts: { size, read }, download }) };
}

/**
 * Resolves an S3 name to an object, or else to the segments of a rotated log, or the logs in a
 * folder or a glob.
 */
async function ofS3(
  session: Session,
  bucket: Bucket,
  key: string,
  signal: AbortSignal,
): Promise<Entries> {
  const target = bucket.target(key);
  let absence: unknown = notFound('no .cbor or .cbor.zst object is there', target.name);
  try {
    const reached =
      key === '' || key.endsWith('/') ? undefined : await reachOverHttp(session, target, signal);
    if (reached)
      return { start: 0, entries: [{ name: target.name, reach: () => Promise.resolve(reached) }] };
  } catch (error) {
    if (codeOf(error) !== 'ENOENT') throw error;
    absence = error;
  }
  const logs = await logsInBucket(key, (prefix, isDeep) => bucket.list(prefix, signal, isDeep));
  if (logs.length === 0) throw absence;
  const entries = logs.flatMap(({ name, parts, search }) => {
    // Files that are numbered 1, 2, 3 are more likely than segments of one record, so they are counted.
    const isCounter = search !== undefined && parts[0]!.length === 1;
    const log = { name: bucket.target(name).name };
    // Of a segment in both its forms, the compressed one is less to fetch.
    return parts.map(({ names, compressed = names[0]!, length }) => ({
      ...overHttp(session, bucket.target(compressed)),
      log,
      length: isCounter ? undefined : length,
    }));
  });
  return { start: firstPositionOf(logs), entries };
}

function textOf(name: RemoteName): string {
  return typeof name === 'string' ? name : String((name as URL | undefined)?.href);
}

/** Beside an HTTP source, `headers` may hold that server's secrets, so S3 then gets only its own. */
function headersForS3(session: Session, names: readonly RemoteName[]): [string, string][] {
  const isMixed = names.some((name) => /^https?:/i.test(textOf(name)));
  return [...headersOf(session)].filter(([name]) => !isMixed || name.startsWith('x-amz-'));
}

/** @internal */
export async function entriesOf(
  session: Session,
  names: readonly RemoteName[],
  signal: AbortSignal,
): Promise<Entries> {
  if (names.length === 0) refuse('a remote log needs at least one file');
  const buckets = new Map<string, Bucket>();
  const entries: Entry[] = [];
  for (const name of names) {
    if (typeof (name as Partial<ByteSource> | undefined)?.read === 'function') {
      entries.push(ofByteSource(session, name as ByteSource));
      continue;
    }
    // The key is as it is written, as in S3's own tools.
    const text = textOf(name);
    const [, bucket, key = ''] = /^s3:\/\/([^/]*)\/?(.*)$/is.exec(text) ?? [];
    if (bucket !== undefined && !buckets.has(bucket))
      buckets.set(bucket, new Bucket(session, bucket, headersForS3(session, names)));
    const plainKey =
      typeof name === 'string' ? key : process.getBuiltinModule('node:querystring').unescape(key);
    const found =
      bucket === undefined
        ? { start: 0, entries: [ofUrl(session, text)] }
        : await ofS3(session, buckets.get(bucket)!, plainKey, signal);
    if (names.length === 1) return found;
    for (const entry of found.entries) entries.push(entry);
  }
  return { start: 0, entries };
}
