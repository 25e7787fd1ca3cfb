export type { ClosedSegment, RotateOptions, TailOptions, TornTail, WriterOptions } from './options';
export { seal, type SealOptions, type SealResult } from './seal';
export { createWriter, Writer } from './writer';
export { createWriteStream, WriteStream, type WriteStreamOptions } from './write-stream';
