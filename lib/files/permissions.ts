// Who may open a new file. Access is checked only at `open`, so a copy must be closed to others from
// its first moment: it is made with `PRIVATE_MODE`, and then opened as far as its model is.
import { fchmodSync, fchownSync, fstatSync } from 'node:fs';
import { succeeds } from '../core/errors';
import { core } from '../core/addon';
import { withFile } from './files';

export const PRIVATE_MODE = 0o600;
/** What a file is created with by default, before the umask. */
export const DEFAULT_MODE = 0o666;
export const ANY_MODE = 0o777;

const OWNER_BITS = 0o700;
const UNCHANGED = -1;

/** A regular file, by its path, its descriptor, or what was read from it. */
export type Model = string | number | Permissions;

export interface Permissions {
  uid: number;
  gid: number;
  mode: number;
  /** If there is one, the group's bits of `mode` are its mask and not the group's rights. */
  acl?: Uint8Array;
}

export function permissionsOf(model: Model): Permissions {
  if (typeof model === 'object') return model;
  if (typeof model === 'string') return withFile(model, permissionsOf);
  const { uid, gid, mode } = fstatSync(model);
  const acl = core.readAcl(model);
  return { uid, gid, mode: mode & ANY_MODE, acl: acl && new Uint8Array(acl) };
}

/**
 * Gives a file that was just made with `PRIVATE_MODE` the owner, group, mode and ACL of a model, as
 * far as the system lets us. What it refuses leaves the file less open, never more. `fileMode` takes
 * the place of the model's mode and ACL, whatever the umask.
 */
export function givePermissions(descriptor: number, model?: Permissions, fileMode?: number): void {
  const hasGroup = model !== undefined && giveGroup(descriptor, model.gid);
  const mode = fileMode ?? (model && carryAcl(descriptor, model, hasGroup));
  if (mode !== undefined) succeeds(() => fchmodSync(descriptor, mode));
  // Last, since whoever gives a file away may change nothing else of it.
  if (model) succeeds(() => fchownSync(descriptor, model.uid, UNCHANGED));
}

/** Returns the widest mode that admits nobody whom the given permissions exclude, in any group. */
export function modeWithin({ mode, acl }: Permissions): number {
  const everyone = acl ? 0 : (mode >> 3) & mode & 0o7;
  return OWNER_BITS | (everyone << 3) | everyone;
}

/** Returns the permissions for a file that holds data from files with all of these permissions. */
export function sharedPermissions(
  all: readonly (Permissions | undefined)[],
): Permissions | undefined {
  return all.reduce((joint, own) => {
    if (!joint || !own) return joint ?? own;
    const alike = own.uid === joint.uid && own.gid === joint.gid && !own.acl && !joint.acl;
    const mode = joint.mode & own.mode & (alike ? ANY_MODE : OWNER_BITS);
    return { uid: joint.uid, gid: joint.gid, mode };
  }, undefined);
}

/**
 * Removes the bits that `widest` does not allow. If any go, so does the ACL, which would restore
 * them.
 */
export function narrowed(model: Permissions, widest: number): Permissions {
  if ((model.mode & widest) === model.mode) return model;
  const mode = model.mode & widest & (model.acl ? OWNER_BITS : ANY_MODE);
  return { uid: model.uid, gid: model.gid, mode };
}

function giveGroup(descriptor: number, gid: number): boolean {
  succeeds(() => fchownSync(descriptor, UNCHANGED, gid));
  return fstatSync(descriptor).gid === gid;
}

/** Returns the mode that is safe with what could be carried over. */
function carryAcl(descriptor: number, model: Permissions, hasGroup: boolean): number {
  // Writing no ACL removes the one inherited from the folder.
  const acl = hasGroup ? model.acl : undefined;
  if (!succeeds(() => core.writeAcl(descriptor, acl))) return model.mode & OWNER_BITS;
  return hasGroup ? model.mode : model.mode & modeWithin(model);
}
