export type { ClosedSegment, RotateOptions, WriterOptions } from './options';
export { createWriter, Writer } from './writer';
