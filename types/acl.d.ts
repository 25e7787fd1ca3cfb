declare namespace Native {
  interface Core {
    /** A file's POSIX access control list, if it has one. Only Linux has them. */
    readAcl(descriptor: number): ArrayBuffer | undefined;
    /** `undefined` removes it. */
    writeAcl(descriptor: number, acl: Uint8Array | undefined): void;
  }
}
