// A dataset's files and positions as plain data, for a worker.
import type { ListedLog, ListedPart } from '../../logs/listed';
import type { Handle } from '../../sources/handle';
import type { Contents } from './contents';
import { Member, type OpenMembers } from './member';
import type { Track } from './track';

/** @internal Files and logs are named by their numbers in these lists. */
export interface SharedContents {
  readonly logs: readonly ListedLog[];
  readonly files: readonly { part: ListedPart; log: number; length: number | undefined }[];
  readonly stretches: readonly { file: number; item: number }[];
  readonly firsts: readonly number[];
  readonly hasOwnPositions: boolean;
}

/** @internal */
export function shareContents({ positions, hasOwnPositions }: Contents): SharedContents {
  const files = numbered(positions.files);
  const tracks = numbered([...files.keys()].map(({ log }) => log as Track));
  return {
    logs: Array.from(tracks.keys(), ({ listed }) => listed),
    files: Array.from(files.keys(), ({ part, log, length }) => ({
      part,
      log: tracks.get(log as Track)!,
      length,
    })),
    stretches: positions.stretches.map(({ file, item }) => ({ file: files.get(file)!, item })),
    firsts: [...positions.firsts],
    hasOwnPositions,
  };
}

/** @internal `last` is the file of the last stretch. */
export function restoreContents(
  contents: Contents,
  members: OpenMembers,
  shared: SharedContents,
  last: Handle,
): void {
  const tracks = contents.reset(shared.logs, shared.firsts[0]!, shared.hasOwnPositions);
  const lastFile = shared.stretches.at(-1)!.file;
  const files = shared.files.map(({ part, log, length }, number) => {
    const member = new Member(part, tracks[log]!, members, number === lastFile ? last : undefined);
    member.length = length;
    tracks[log]!.setTip(member);
    return member;
  });
  const { stretches, firsts } = contents.positions;
  for (const { file, item } of shared.stretches) stretches.push({ file: files[file]!, item });
  for (const first of shared.firsts.slice(1)) firsts.push(first);
  (members.last = files[lastFile]!).acquire();
}

function numbered<T>(items: readonly T[]): Map<T, number> {
  return new Map([...new Set(items)].map((item, number) => [item, number]));
}
