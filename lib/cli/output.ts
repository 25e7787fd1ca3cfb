/** Writes to standard output. It resolves once the data is taken, so a slow reader slows the verb. */
export function write(data: Uint8Array | string): Promise<void> {
  return new Promise((resolve, reject) => {
    process.stdout.write(data, (error) => (error ? reject(error) : resolve()));
  });
}
