export type { JsonOptions } from './converter';
export type { FeedOptions } from './feed';
export {
  importJson,
  type ImportJsonOptions,
  type ImportOptions,
  type ImportResult,
} from './import';
export type { ImportInput } from './input';
