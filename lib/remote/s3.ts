// A bucket of S3 or a store like it: where its objects are, how requests are signed, and its listing.
import { refuse } from '../core/arguments';
import { CborseekError } from '../core/errors';
import type { S3Credentials, Session } from './options';
import { failure, get, Setback, textOf, type Reply, type Target } from './request';

/** The signer of `aws4fetch`, typed here because its own types need the DOM's. */
type Signer = new (
  request: S3Credentials & {
    url: string;
    headers: [string, string][];
    service: string;
    region: string;
    cache: Map<string, ArrayBuffer>;
  },
) => {
  sign(): Promise<{ url: URL; headers: Headers }>;
};

const BUCKET = '{bucket}';
/** The domains of special regions, by the start of the region's name. */
const DOMAINS: Record<string, string> = { cn: 'amazonaws.com.cn', eusc: 'amazonaws.eu' };
const EARLY_MS = 60_000;
const MOST_LISTED = 1_000_000;
const REGION = /^[a-z\d-]{1,40}$/i;
const ENTITIES: Record<string, string> = { amp: '&', lt: '<', gt: '>', quot: '"', apos: "'" };

const escaped = (text: string): string =>
  encodeURIComponent(text).replace(
    /[!'()*]/g,
    (one) => `%${one.charCodeAt(0).toString(16).toUpperCase()}`,
  );

function elements(xml: string, name: string): string[] {
  const unescape = (_: string, entity: string): string =>
    ENTITIES[entity] ?? String.fromCodePoint(Number(entity.replace('#', '0')));
  return Array.from(xml.matchAll(new RegExp(`<${name}>([^<]*)</${name}>`, 'g')), ([, text]) =>
    text!.replace(/&(amp|lt|gt|quot|apos|#x[\da-f]{1,5}|#\d{1,6});/gi, unescape),
  );
}

/** @internal */
export class Bucket {
  private region: string;
  private readonly endpoint: string | undefined;
  private credentials: Promise<S3Credentials | undefined> | undefined;
  private readonly signingKeys = new Map<string, ArrayBuffer>();

  constructor(
    private readonly session: Session,
    private readonly name: string,
    private readonly headers: [name: string, value: string][],
  ) {
    const [{ env }, { options }] = [process, session];
    this.region = options.region ?? (env.AWS_REGION || env.AWS_DEFAULT_REGION || 'us-east-1');
    this.endpoint = (
      options.endpoint ??
      (env.AWS_ENDPOINT_URL_S3 || env.AWS_ENDPOINT_URL || undefined)
    )?.replace(/\/+$/, '');
    if (!/^[\w][\w.-]{0,254}$/.test(name)) refuse('an s3:// URL starts with the name of a bucket');
    if (!REGION.test(this.region)) refuse('the region must be a name such as eu-west-1');
    if (
      this.endpoint !== undefined &&
      !(/^https?:\/\/[^@?#]+$/i.test(this.endpoint) && URL.canParse(this.root()))
    )
      refuse('the endpoint must be an http:// or https:// URL, with no credentials and no query');
  }

  target(key: string, query = ''): Target {
    const name = `s3://${this.name}/${key}`;
    // `fetch` would drop `.` and `..` segments, and so request another object.
    if (/(^|\/)\.\.?(\/|$)/.test(key))
      throw new CborseekError(
        'ERR_UNSUPPORTED',
        'a key with . or .. for a folder cannot be fetched',
        { file: name },
      );
    let used: { credentials: Bucket['credentials']; region: string };
    let isSigned = false;
    return {
      name,
      prepare: async (headers) => {
        const credentials = await this.currentCredentials();
        isSigned = credentials !== undefined;
        used = { credentials: this.credentials, region: this.region };
        const url = `${this.root()}/${key.split('/').map(escaped).join('/')}${query}`;
        if (!credentials)
          return {
            url: new URL(url),
            headers: new Headers({ ...Object.fromEntries(this.headers), ...headers }),
          };
        const { AwsV4Signer } = require('aws4fetch') as { AwsV4Signer: Signer };
        const { accessKeyId, secretAccessKey, sessionToken } = credentials;
        const signed = await new AwsV4Signer({
          url,
          headers: this.headers.filter(([name]) => name.startsWith('x-amz-')),
          accessKeyId,
          secretAccessKey,
          sessionToken,
          service: 's3',
          region: this.region,
          cache: this.signingKeys,
        }).sign();
        // Left out of the signature, because `fetch` changes some of them.
        for (const [name, value] of this.headers)
          if (!signed.headers.has(name)) signed.headers.set(name, value);
        for (const [name, value] of Object.entries(headers)) signed.headers.set(name, value);
        return signed;
      },
      learn: (reply, explanation) =>
        this.learnRegion(reply, explanation, used.region) || this.renew(reply, used.credentials),
      advise: (status) => this.adviceOn(status, isSigned),
    };
  }

  /**
   * Lists the keys with this prefix, in order. Keys with a further slash are included only with
   * `isDeep`.
   */
  async list(prefix: string, signal: AbortSignal, isDeep = false): Promise<string[]> {
    const keys: string[] = [];
    const tokens = new Set<string>();
    for (let token: string | undefined = ''; token !== undefined;) {
      const query: string = `?${token && `continuation-token=${escaped(token)}&`}${isDeep ? '' : 'delimiter=%2F&'}encoding-type=url&list-type=2&prefix=${escaped(prefix)}`;
      const target = this.target('', query);
      const page: string = await get(this.session, target, {}, signal, async (reply) => {
        const text = await textOf(reply, 2 ** 24);
        if (reply.status !== 200 || !text.includes('</ListBucketResult>'))
          throw new Setback('the listing of the bucket was not whole');
        return text;
      });
      const isEncoded = elements(page, 'EncodingType').includes('url');
      keys.push(
        ...elements(page, 'Key').map((key) =>
          isEncoded
            ? process.getBuiltinModule('node:querystring').unescape(key.replaceAll('+', ' '))
            : key,
        ),
      );
      const [next] = elements(page, 'NextContinuationToken');
      const hasMore = elements(page, 'IsTruncated').includes('true');
      if (hasMore && (!next || tokens.has(next) || tokens.add(next).size > MOST_LISTED))
        throw failure(target, 'the listing of the bucket does not go on');
      if (keys.length > MOST_LISTED)
        throw new CborseekError('ERR_LIMIT', 'over 1,000,000 keys start so', {
          file: target.name + prefix,
        });
      token = hasMore ? next : undefined;
    }
    return keys;
  }

  private root(): string {
    const { endpoint, region } = this;
    if (endpoint?.includes(BUCKET)) return endpoint.replace(BUCKET, this.name);
    if (endpoint !== undefined) return `${endpoint}/${this.name}`;
    const host = `s3.${region}.${DOMAINS[region.split('-')[0]!] ?? 'amazonaws.com'}`;
    // The certificate covers one label.
    return /^[a-z\d-]+$/.test(this.name)
      ? `https://${this.name}.${host}`
      : `https://${host}/${this.name}`;
  }

  private adviceOn(status: number, isSigned: boolean): string | undefined {
    if (status !== 400 && status !== 401 && status !== 403) return undefined;
    if (!isSigned && process.env.AWS_PROFILE)
      return 'AWS_PROFILE is not read, so pass `credentials`, or set its keys with `aws configure export-credentials --format env`';
    if (!isSigned && status !== 400)
      return 'the request was not signed, so pass `credentials`, or set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY';
    return this.endpoint === undefined || this.endpoint.includes(BUCKET)
      ? undefined
      : `if this store wants the bucket in the host's name, write the endpoint as https://${BUCKET}.HOST`;
  }

  private async currentCredentials(): Promise<S3Credentials | undefined> {
    const asked = (this.credentials ??= this.askForCredentials());
    const credentials = await asked.catch((error: unknown) => {
      this.credentials = undefined;
      throw error;
    });
    const isStale = Number(credentials?.expiration ?? Infinity) - EARLY_MS < Date.now();
    if (!isStale || typeof this.session.options.credentials !== 'function') return credentials;
    if (this.credentials === asked) this.credentials = undefined;
    return (this.credentials ??= this.askForCredentials());
  }

  private async askForCredentials(): Promise<S3Credentials | undefined> {
    const {
      AWS_ACCESS_KEY_ID: accessKeyId,
      AWS_SECRET_ACCESS_KEY: secretAccessKey,
      AWS_SESSION_TOKEN: sessionToken,
    } = process.env;
    const {
      credentials: given = accessKeyId
        ? { accessKeyId, secretAccessKey, sessionToken: sessionToken || undefined }
        : undefined,
    } = this.session.options;
    if (given === undefined) return undefined;
    const credentials = typeof given === 'function' ? await given() : given;
    // `Headers` would quote a bad one in its error.
    const parts = [
      credentials?.accessKeyId,
      credentials?.secretAccessKey,
      credentials?.sessionToken ?? '-',
    ];
    if (parts.every((part) => typeof part === 'string' && /^[ -~]+$/.test(part)))
      return credentials as S3Credentials;
    return refuse('credentials need an accessKeyId and a secretAccessKey, each one line of text');
  }

  private learnRegion({ status, headers }: Reply, explanation: string, tried: string): boolean {
    const region =
      headers.get('x-amz-bucket-region') ??
      elements(explanation, 'Region')[0] ??
      /\bs3[.-]([a-z\d-]+)\.amazonaws/.exec(elements(explanation, 'Endpoint')[0] ?? '')?.[1];
    if (
      ![301, 307, 400].includes(status) ||
      region === undefined ||
      region === tried ||
      !REGION.test(region)
    )
      return false;
    this.region = region;
    return true;
  }

  private renew({ status }: Reply, tried: Bucket['credentials']): boolean {
    if (![400, 401, 403].includes(status) || typeof this.session.options.credentials !== 'function')
      return false;
    // Of requests that fail together, only the first asks.
    if (this.credentials === tried) this.credentials = undefined;
    return true;
  }
}
