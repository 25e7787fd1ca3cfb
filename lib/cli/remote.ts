// Inputs that are URLs. `cborseek/remote` is loaded only for them.
import type { OpenOptions } from '..';
import type * as Remote from '../remote';
import { counted, say, sized, UsageError } from './messages';
import { isTerminal, streamOf } from './streams';

const PROGRESS_MS = 300;

const load = (): Promise<typeof Remote> => import('../remote/index.js');

export function isUrl(name: string): boolean {
  return /^(https?|s3):\/\//i.test(name);
}

/** With no password and no query, either of which may be a secret. */
export function shownName(name: string): string {
  return /^https?:/i.test(name) ? name.replace(/\/\/[^/]*@/, '//').replace(/[?#].*/s, '') : name;
}

export async function openUrls(
  names: string[],
  { index, ...options }: OpenOptions,
): Promise<Remote.RemoteLog> {
  if (!names.every(isUrl))
    throw new UsageError('URLs and local files cannot be one log; --merge reads each by itself');
  if (index !== undefined) throw new UsageError('--index is for local files');
  const onDownload = (file: string, reason: string): void =>
    say(`${file}: ${reason}, so all of it is fetched`);
  const log = await (await load()).openRemote(names, { ...options, onDownload });
  if (isTerminal('stderr')) showTransfer(log);
  return log;
}

export async function downloadUrl(name: string, file: string): Promise<void> {
  if (isTerminal('stderr')) say(`fetching ${shownName(name)}`);
  return (await load()).download(name, file);
}

/** The line leaves the cursor at its start, where records or messages write over it. */
function showTransfer(log: Remote.RemoteLog): void {
  let shown = log.transfer().bytes;
  setInterval(() => {
    const { requests, bytes } = log.transfer();
    if (bytes !== shown)
      streamOf('stderr').write(
        `\x1b[Kfetched ${sized((shown = bytes))} in ${counted(requests, 'request')}\r`,
      );
  }, PROGRESS_MS).unref();
  process.once('exit', () => streamOf('stderr').write('\x1b[K'));
}
