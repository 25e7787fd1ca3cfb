declare namespace Native {
  interface DecompressRequest {
    /** Of the input, for errors. */
    name: string;
    threads: number;
  }

  interface CompressRequest extends DecompressRequest {
    level: number;
    frameSize?: number;
  }

  /** Each takes two descriptors, of which the second is an empty file. */
  interface Core {
    compress(input: number, output: number, request: CompressRequest, job: Job): Promise<void>;
    decompress(input: number, output: number, request: DecompressRequest, job: Job): Promise<void>;
  }
}
