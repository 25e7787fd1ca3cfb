import { integerIn, invalidArgument, refuse } from '../core/arguments';
import { checkOptionNames } from '../core/option-names';
import { OPEN_OPTIONS, type OpenOptions } from '../sources/handle';

/** Keys for S3. */
export interface S3Credentials {
  accessKeyId: string;
  secretAccessKey: string;
  sessionToken?: string | undefined;
  /** A function is asked again a minute before this. */
  expiration?: Date | undefined;
}

/** How `s3://` URLs are reached. Each has the usual `AWS_*` variables for its default. */
export interface S3Options {
  /** A function is asked again when the store says that they have expired. With none, requests are not signed. */
  credentials?: S3Credentials | (() => S3Credentials | Promise<S3Credentials>) | undefined;
  region?: string | undefined;
  /** The URL of another store, such as MinIO. `{bucket}` in it stands for the bucket's name, which otherwise starts the path. */
  endpoint?: string | undefined;
}

/** What a remote log has fetched. */
export interface Transfer {
  /** With retries, redirects and listings. */
  requests: number;
  bytes: number;
}

/** For {@link openRemote}. */
export interface RemoteOptions extends Omit<OpenOptions, 'index'>, S3Options {
  /** Sent with each request, but not on to another origin. */
  headers?: Readonly<Record<string, string>> | undefined;
  /** What is kept of fetched bytes, beside those in use. 16 MiB by default. */
  cacheBytes?: number | undefined;
  /** The most requests at once. 8 by default. */
  concurrency?: number | undefined;
  /** How long a server may be silent. 30,000 by default. */
  timeoutMs?: number | undefined;
  /** How often a request is made again after a time-out, a cut or a status such as 503. 4 by default. */
  retries?: number | undefined;
  /** Aborts the opening. */
  signal?: AbortSignal | undefined;
  /** Called for a file that must be fetched whole, into a temporary one. By default, a process warning is emitted. */
  onDownload?: ((file: string, reason: string) => void) | undefined;
}

/** @internal What all the files of a remote log share. */
export interface Session {
  readonly options: RemoteOptions;
  readonly cacheBytes: number;
  readonly concurrency: number;
  readonly timeoutMs: number;
  readonly retries: number;
  readonly transfer: Transfer;
  readonly onDownload: NonNullable<RemoteOptions['onDownload']>;
}

/** @internal */
export function headersOf({ options }: Session): Headers {
  try {
    return new Headers(options.headers);
  } catch {
    return refuse('`headers` has a name or a value that HTTP does not allow');
  }
}

/** @internal */
export function sessionOf(options: RemoteOptions): Session {
  const own = {
    headers: true,
    cacheBytes: true,
    concurrency: true,
    timeoutMs: true,
    retries: true,
    signal: true,
    onDownload: true,
  } as const;
  checkOptionNames<RemoteOptions & OpenOptions>('openRemote', options, {
    credentials: true,
    region: true,
    endpoint: true,
    ...own,
    ...OPEN_OPTIONS,
  });
  const { index } = options as OpenOptions;
  if (index !== undefined)
    throw invalidArgument('index', 'left out for a remote log, which is read by its index', index);
  const {
    onDownload = (file, reason) =>
      process.emitWarning(`${file}: ${reason}, so all of it is fetched`),
  } = options;
  if (typeof onDownload !== 'function')
    throw invalidArgument('onDownload', 'a function', onDownload);
  return {
    options,
    cacheBytes: integerIn('cacheBytes', options.cacheBytes ?? 16 * 2 ** 20, 0),
    concurrency: integerIn('concurrency', options.concurrency ?? 8, 1, 256),
    timeoutMs: integerIn('timeoutMs', options.timeoutMs ?? 30_000, 1, 2 ** 31 - 1),
    retries: integerIn('retries', options.retries ?? 4, 0, 100),
    transfer: { requests: 0, bytes: 0 },
    onDownload,
  };
}
