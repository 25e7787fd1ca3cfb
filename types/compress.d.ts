declare namespace Native {
  interface ConvertRequest {
    /** Of the input, for errors. */
    name: string;
    threads: number;
  }

  interface DecompressRequest extends ConvertRequest {
    /** The output's name, beside which there is room for a scratch file. */
    output: string;
  }

  interface CompressRequest extends ConvertRequest {
    level: number;
    frameSize?: number;
  }

  /** Each takes two descriptors, of which the second is an empty file. */
  interface Core {
    compress(input: number, output: number, request: CompressRequest, job: Job): Promise<void>;
    decompress(input: number, output: number, request: DecompressRequest, job: Job): Promise<void>;
  }
}
