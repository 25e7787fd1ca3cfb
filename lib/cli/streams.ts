// The standard streams. Creating one loads Node's network code, which takes longer than a short verb
// does, so none is created before it is needed.
import { fstatSync } from 'node:fs';

type StreamName = 'stdout' | 'stderr';

export const DESCRIPTORS = { stdout: 1, stderr: 2 } as const;

const ignore = (): void => undefined;

export function streamOf(name: StreamName): NodeJS.WriteStream {
  const stream = process[name];
  // Each write of data reports its own failure, and a message that nobody can read stops no work.
  return stream.listeners('error').includes(ignore) ? stream : stream.on('error', ignore);
}

export function isTerminal(name: StreamName): boolean {
  return fstatSync(DESCRIPTORS[name]).isCharacterDevice() && streamOf(name).isTTY === true;
}
