import { integerIn, invalidArgument, refuse } from '../core/arguments';
import { checkOptionNames } from '../core/option-names';
import { OPEN_OPTIONS, type OpenOptions } from '../sources/handle';

/** The credentials that sign requests to S3. */
export interface S3Credentials {
  /** The id of the access key. */
  accessKeyId: string;
  /** The secret of the access key. */
  secretAccessKey: string;
  /** The session token of temporary credentials. */
  sessionToken?: string | undefined;
  /**
   * When the credentials expire. A `credentials` function is called again a minute before this
   * time.
   */
  expiration?: Date | undefined;
}

/**
 * How `s3://` URLs are reached. Each option defaults to the usual `AWS_*` environment variables.
 */
export interface S3Options {
  /**
   * The credentials, or a function that returns them. A function is called again when the store
   * says that they have expired. Without any credentials, requests are not signed.
   */
  credentials?: S3Credentials | (() => S3Credentials | Promise<S3Credentials>) | undefined;
  /** The bucket's region. */
  region?: string | undefined;
  /**
   * The URL of an S3-compatible store, such as MinIO. The bucket's name replaces `{bucket}` in the
   * URL, or else starts the path.
   */
  endpoint?: string | undefined;
}

/** What a remote log has fetched. */
export interface Transfer {
  /** The number of requests, including retries, redirects and listings. */
  requests: number;
  /** The number of bytes fetched. */
  bytes: number;
}

/** Options for {@link openRemote} and {@link download}. */
export interface RemoteOptions extends Omit<OpenOptions, 'index'>, S3Options {
  /** Headers to send with each request. They are not sent on a redirect to another origin. */
  headers?: Readonly<Record<string, string>> | undefined;
  /**
   * How many fetched bytes to cache, in addition to those in use.
   *
   * @defaultValue 16 MiB
   */
  cacheBytes?: number | undefined;
  /**
   * The maximum number of requests at once.
   *
   * @defaultValue 8
   */
  concurrency?: number | undefined;
  /**
   * How many milliseconds a server may be silent before a request times out.
   *
   * @defaultValue 30,000
   */
  timeoutMs?: number | undefined;
  /**
   * How many times to retry a request after a time-out, a dropped connection or a status such as
   * 503.
   *
   * @defaultValue 4
   */
  retries?: number | undefined;
  /** Aborts the call to `openRemote` or `download`. */
  signal?: AbortSignal | undefined;
  /**
   * Called when a file must be downloaded whole, into a temporary file.
   *
   * @defaultValue A process warning is emitted.
   */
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
