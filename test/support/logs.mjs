// Small logs whose every record says where it belongs.
import { encode, encodeStream } from 'cborseek';
import { range } from './index.mjs';

export const record = (n) => ({ n, text: `record ${n} `.padEnd(12 + (n % 23), 'é'), at: { n: 1 } });
export const records = (start, end) => range(end - start, (i) => record(start + i));

export const unsealed = (values) => Buffer.concat(values.map((value) => encode(value)));

export async function sealed(values, options) {
  const chunks = [];
  for await (const chunk of encodeStream(values, { index: true, ...options })) chunks.push(chunk);
  return Buffer.concat(chunks);
}

/** The offset of each value in a plain log, and then the end of the last. */
export function offsetsOf(values) {
  let offset = 0;
  return [0, ...values.map((value) => (offset += encode(value).length))];
}

export const segmentName = (log, first) =>
  log.replace(/\.cbor$/, `.${String(first).padStart(16, '0')}.cbor`);
