export type { RepairOptions } from './options';
export { recover, type Guess, type Loss, type RecoverOptions, type RecoverResult } from './recover';
export { verify, type Problem, type VerifyOptions, type VerifyResult } from './verify';
