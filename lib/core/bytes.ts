/**
 * Joins `parts` in memory of their own. Node cuts small buffers from one pool, so whoever sent the
 * `.buffer` of such a result would send other calls' data with it.
 */
export function unpooled(...parts: Uint8Array[]): Buffer {
  let size = 0;
  for (const part of parts) size += part.length;
  const bytes = Buffer.allocUnsafeSlow(size);
  let at = 0;
  for (const part of parts) {
    bytes.set(part, at);
    at += part.length;
  }
  return bytes;
}
