// The public API of `cborseek/remote`.
export type { ByteSource } from './byte-source';
export { download } from './download';
export { openRemote, RemoteLog, type RemoteExplanation, type RemoteQuery } from './log';
export type { RemoteOptions, S3Credentials, S3Options, Transfer } from './options';
