import { buildIndex, encode, openSequence } from 'cborseek';

export const BLOCK = 512;

export const dataOf = (records, options) =>
  Buffer.concat(records.map((record) => encode(record, options)));

/** The bytes of a sealed log. */
export const sealed = (records, options) => Buffer.from(buildIndex(dataOf(records), options));

export const summarized = (records, ...summarize) => openSequence(sealed(records, { summarize }));

export const positionsOf = (log, spec) =>
  Array.from(log.query({ ...spec, select: [] }).entries(), ([position]) => position);

export const blocksRead = (log, where, aggregate) =>
  log.query({ where }).explain(aggregate).blocksRead;

/** Writes `to` over the first `from` in the bytes, as another program's same-length edit would. */
export function overwrite(bytes, from, to) {
  const edited = Buffer.from(bytes);
  edited.write(to, edited.indexOf(from));
  return edited;
}
