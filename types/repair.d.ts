declare namespace Native {
  interface RepairRequest {
    /** Of the input, for errors. */
    name: string;
    kind: Kind;
    offset: number;
    allowInvalidUtf8: boolean;
  }

  interface VerifyRequest extends RepairRequest {
    maxProblems: number;
  }

  interface RecoverRequest extends RepairRequest {
    salvage: boolean;
    index: IndexRequest;
  }

  interface Verdict {
    problems: { code: string; message: string; item?: number; offset?: number }[];
    problemCount: number;
    items: number;
    unchecked: number;
    sealed: boolean;
    checksums: boolean;
  }

  interface Recovery {
    items: number;
    lost: {
      offset: number;
      bytes: number;
      item?: number;
      items?: number;
      code: string;
      message: string;
    }[];
    uncertain: { start: number; end: number; offset: number; bytes: number }[];
    droppedFrames: number;
    unchecked: number;
  }

  interface Core {
    verify(input: number, request: VerifyRequest, job: Job): Promise<Verdict>;
    /** `output` is an empty file. */
    recover(input: number, output: number, request: RecoverRequest, job: Job): Promise<Recovery>;
  }
}
