// Reads the directory of a sealed log's stripes, as docs/internals/stripes.md gives it.
import { decodeMultiple } from 'cbor-x';
import { openDocument, openSequence } from 'cborseek';

export const HASH_SIZE = 8;
const KINDS = ['profile', 'sizes', 'summary', 'column', 'times', 'filter', 'words'];

/** A view of one extension's bytes. */
export function extensionOf(bytes, name) {
  const offset = openSequence(bytes).info().dataEnd;
  const { root } = openDocument(bytes.subarray(offset, bytes.length), { index: 'ignore' });
  const stored = root.get(6, 1, name, 1);
  const end = offset + stored.offset + stored.byteLength;
  return bytes.subarray(end - stored.length, end);
}

/** Each stripe's blocks, paths and pieces. A piece has a view of its bytes, if one extension holds them all. */
export function stripesOf(bytes) {
  const items = decodeMultiple(extensionOf(bytes, 'stripes').subarray(0, -HASH_SIZE));
  let at = 1;
  const next = () => items[at++];
  const text = () => Buffer.from(next()).toString();
  const list = (read) => Array.from({ length: next() }, read);
  list(text);
  list(text);
  const stripes = [];
  while (at < items.length) {
    const blocks = list(() => ({ records: next(), bytes: next() }));
    const paths = list(() => ({ path: text(), extent: next() }));
    const pieces = list(() => ({
      kind: KINDS[next()],
      path: paths[next()].path,
      size: next(),
      hash: BigInt(next()),
    }));
    stripes.push({ blocks, paths, pieces });
  }

  const ranks = [...new Set(stripes.flatMap(({ paths }) => paths.map(({ path }) => path)))];
  const stored = stripes
    .flatMap(({ pieces }) => pieces)
    .sort(
      (a, b) =>
        KINDS.indexOf(a.kind) - KINDS.indexOf(b.kind) ||
        ranks.indexOf(a.path) - ranks.indexOf(b.path),
    );
  let rest = stored.length > 0 && extensionOf(bytes, 'stripePieces:0');
  for (const piece of stored)
    [piece.bytes, rest] = [rest.subarray(0, piece.size), rest.subarray(piece.size)];
  return stripes;
}

/** That of the first stripe that has one. */
export function pieceOf(bytes, kind, path = '') {
  return stripesOf(bytes)
    .flatMap(({ pieces }) => pieces)
    .find((piece) => piece.kind === kind && piece.path === path);
}
