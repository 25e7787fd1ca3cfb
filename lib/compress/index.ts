export { compress, decompress, type CompressResult } from './compress';
export type { CompressionOptions, CompressOptions, DecompressOptions } from './options';
