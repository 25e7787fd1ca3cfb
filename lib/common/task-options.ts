/** How far a whole-file operation has come. */
export interface Progress {
  bytes: number;
  /** 0 if it is not known. */
  total: number;
}

/** What every whole-file operation takes. */
export interface TaskOptions {
  signal?: AbortSignal;
  /** Called about ten times a second, and at the end. */
  onProgress?: (progress: Progress) => void;
}
