// The public API of `cborseek/edit`.
export type { Changes } from './changes';
export { IncompleteError, type LeftFile, type Revised } from './incomplete';
export { Journal, openJournal, type JournalOptions } from './journal';
export { parsePatch, type Operation, type Patch } from './operations';
export type { EditOptions, ValueOptions } from './options';
export { applyPatch, patchFile, type PatchFileOptions } from './patch';
export { poke } from './poke';
export { erase, update, type EraseOptions, type UpdateOptions } from './revise';
