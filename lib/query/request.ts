// What the core is asked, as one flat CBOR array that native/query/run/request.cpp reads in order:
//
//   request    reverse, threads, grain, limit, missing as null, times, node, output
//   times      unit | null, n, n × (what a zone's clocks show at a shift, the new offset)
//   node       And | Or | Not, n, n × node; or another operator, path, n, n × operand, and then
//              for Matches a pattern, and for ElemMatch and Search n, n × node
//   pattern    source, spellings, wide source, folds case, n, n × needle, n, n × phrase
//   extras     n, n × path of a time, n, n × (path, descending), and if n > 0 the most bytes of keys
//   output     Records, extras; or Columns, n, n × (name, path), extras;
//              or Groups, keys, metrics, order, limit,
//              the most groups, the most numbers kept; or Census, n, n × path
//   keys       n, n × (name, path, false | true, width or 0, seconds)
//   metrics    n, n × (name, measure, path unless Records, q if a quantile)
//   order      n, n × (column, descending)
import { encode } from '../codec/encode';
import type { Settings } from './spec';

const MOST_KEY_BYTES = 2 ** 30;
const GRAIN = 2 ** 20;
/** Each thread may hold a chunk's worth of rows, so many threads take smaller chunks. */
const ROW_BYTES_AT_ONCE = 4 * GRAIN;

/** @internal `total` is the output, unless that is rows. */
export function encodeRequest(settings: Settings, total?: unknown[]): Uint8Array {
  const { range, threads, columns, order, timePaths = [] } = settings;
  const share = total || order.length > 0 ? GRAIN : Math.floor(ROW_BYTES_AT_ONCE / threads);
  const grain = settings.grain ?? Math.max(GRAIN / 4, Math.min(GRAIN, share));
  const output = total ?? [
    ...(columns
      ? [Native.Output.Columns, columns.length, ...columns.flat()]
      : [Native.Output.Records]),
    ...[timePaths.length, ...timePaths, order.length, ...order.flat()],
    ...(order.length > 0 ? [MOST_KEY_BYTES] : []),
  ];
  return encode([
    ...[range.reverse, threads, grain, settings.limit, settings.missingAsNull],
    ...settings.times,
    ...settings.filter.node,
    ...output,
  ]);
}
