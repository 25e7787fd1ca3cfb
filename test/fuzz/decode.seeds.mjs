import files from './cursor.seeds.mjs';

/** The first byte chooses the decoding options and the size of the chunks. */
export default () => files().map((file, n) => Buffer.concat([Uint8Array.of(37 * n), file]));
