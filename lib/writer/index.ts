export { createWriter, Writer, type WriterOptions } from './writer';
