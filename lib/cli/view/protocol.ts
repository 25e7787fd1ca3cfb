// What the viewer's page asks of its server, and the answers. A log's values cross as JSON text, since
// `JSON.parse` would round a 64-bit integer.

/** The part of the page's address that chooses records. Every question has it. */
export interface Choice {
  /** The search box. */
  q: string;
  /** Conditions that clicks have added. */
  w: string[];
  /** As `--since` and `--until` take them, or empty. */
  since: string;
  until: string;
}

/** Where a record was. The server checks by its time that it is still there. */
export interface Place {
  log: string;
  /** From the first record of that log. */
  index: number;
  /** RFC 3339, with every digit. */
  time?: string;
}

export interface Status {
  names: string[];
  logs: number;
  /** It changes with the files. */
  version: number;
  /** It changes when a file is replaced, as by `erase`, so that what the page shows may be gone. */
  epoch: number;
}

export interface Summary {
  count: number;
  /** What the command would say on standard error. */
  warnings: string[];
  command: string;
}

export interface Row extends Place {
  level?: string;
  /** The start of the message, and of the other fields as JSON. */
  message?: string;
  fields: string;
}

export interface Rows {
  /** In the order in which they were asked for. */
  rows: Row[];
  hasMore: boolean;
  /** What ended the page early, such as damage. */
  error?: string;
}

export interface Leaf {
  path: string;
  json: string;
}

export interface Histogram {
  /** In milliseconds since 1970. There are no buckets if no record has a time. */
  start: number;
  width: number;
  buckets: number;
  /** The matches that are in no bucket, since they have no time. */
  untimed: number;
  /** Each has a count or a percentile for each bucket. `key` is JSON, or else `absent` or `other`. */
  series: { key: string; values: (number | null)[] }[];
}

export interface Field {
  path: string;
  types: string[];
  /** Whether it seems to have so few values that they are worth showing unasked. */
  hasFewValues: boolean;
}

export interface Values {
  /** The commonest first. Records that lack the field have no `json`. */
  values: { json?: string; count: number }[];
  /** Set if there are too many different values to count. */
  moreThan?: number;
}

export interface Patterns {
  /** The new ones first, and then the commonest. */
  patterns: { pattern: string; count: number; first?: string; isNew: boolean }[];
  hasMore: boolean;
}

/** For each question, what it takes beside the {@link Choice}, and its answer. */
export interface Questions {
  status: [object, Status];
  summary: [object, Summary];
  /** From the record `after`, or from the moment `at`, or else from the newest or the oldest. */
  rows: [{ towards: 'older' | 'newer'; after?: Place; at?: string }, Rows];
  record: [{ place: Place }, Leaf[]];
  histogram: [{ by: string; p99: string }, Histogram];
  fields: [object, Field[]];
  values: [{ path: string }, Values];
  patterns: [object, Patterns];
}

export type Question<Name extends keyof Questions> = Choice & Questions[Name][0];
export type Answer<Name extends keyof Questions> = Questions[Name][1];
