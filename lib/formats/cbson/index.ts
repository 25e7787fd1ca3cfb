// The public API of `cborseek/cbson`.
export { DocumentCursor, type ElementType } from './cursor';
export { decode, type DecodeDocumentOptions } from './decode';
export { FieldDictionary, type DictionaryOptions } from './dictionary';
export { Documents, openDocuments, type DocumentsInfo } from './documents';
export { encode, type EncodeDocumentOptions } from './encode';
export type { OpenDocumentsOptions } from './handle';
export { importDocuments, type ImportDocumentsOptions } from './import';
export { Binary, Coordinates, Decimal, ObjectId } from './values';
