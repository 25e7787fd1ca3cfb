/** The stable codes of {@link CborseekError}. The manual's page on errors explains each code. */
export type ErrorCode =
  | 'ERR_BAD_COMPRESSION'
  | 'ERR_BAD_INDEX'
  | 'ERR_BAD_JSON'
  | 'ERR_BAD_PATCH'
  | 'ERR_BAD_STRINGREF'
  | 'ERR_BAD_TAG_CONTENT'
  | 'ERR_BUSY'
  | 'ERR_CLOSED'
  | 'ERR_DAMAGED'
  | 'ERR_DUPLICATE_KEY'
  | 'ERR_EXPIRED'
  | 'ERR_FILE_CHANGED'
  | 'ERR_INCOMPLETE'
  | 'ERR_INTERNAL'
  | 'ERR_INVALID_ARGUMENT'
  | 'ERR_INVALID_UTF8'
  | 'ERR_LIMIT'
  | 'ERR_LOCKED'
  | 'ERR_MALFORMED'
  | 'ERR_NOT_CBOR'
  | 'ERR_NOT_FETCHED'
  | 'ERR_NOT_POKEABLE'
  | 'ERR_NOT_SORTED'
  | 'ERR_OUT_OF_RANGE'
  | 'ERR_PATH_ABSENT'
  | 'ERR_REMOTE'
  | 'ERR_TEST_FAILED'
  | 'ERR_TRAILING_DATA'
  | 'ERR_TRUNCATED'
  | 'ERR_UNENCODABLE'
  | 'ERR_UNKNOWN_NAME'
  | 'ERR_UNSUPPORTED'
  | 'ERR_WRONG_TYPE';

/** Where an error happened, as far as that is known. */
export interface ErrorPlace {
  /** The path of the file. */
  file?: string;
  /** The byte offset in the file. For a compressed file, it refers to the decompressed content. */
  offset?: number;
  /** The position of the record in its file. */
  item?: number;
}

/** What a caller can do about an error, or about a warning from a query's diagnosis. */
export interface Advice {
  /** The option that is wrong, or that would help. */
  option?: string;
  /** A value for `option` that would work. */
  value?: unknown;
  /** What to do about the problem. The message includes this text after the reason. */
  remedy?: string;
}

/** @internal How a message gives an option with its value. */
export function settingOf(option: string, value: unknown): string {
  return `${option}: ${JSON.stringify(value)}`;
}

/**
 * Returns the message of an error or a query warning, with `words` in place of its `option` and
 * `value`. A command can use this to name its own flag, and a form to name its own control. A
 * message that mentions no option is returned unchanged.
 */
export function messageNaming(subject: Advice & { message: string }, words: string): string {
  const { message, option, value, remedy } = subject;
  if (option === undefined) return message;
  const { file = '' } = subject as ErrorPlace;
  const from =
    remedy === undefined
      ? message.startsWith(file)
        ? file.length
        : 0
      : message.lastIndexOf(remedy);
  const plain = value === undefined ? option : settingOf(option, value);
  for (const mention of [`\`${plain}\``, plain]) {
    const at = message.indexOf(mention, from);
    if (at >= 0) return message.slice(0, at) + words + message.slice(at + mention.length);
  }
  return message;
}

/**
 * The error thrown for bad input, misuse or a refused operation. System errors are not wrapped, and
 * keep Node's codes, such as `ENOENT`.
 */
export class CborseekError extends Error {
  /** Identifies the kind of error. Codes are stable between releases, but messages are not. */
  readonly code: ErrorCode;
  /** The path of the file in which the error happened, if known. */
  declare readonly file?: string;
  /**
   * The byte offset of the error, if known. For a compressed file, it refers to the decompressed
   * content.
   */
  declare readonly offset?: number;
  /** The position of the record in its file, if known. */
  declare readonly item?: number;
  /** The option that is wrong, or that would help. */
  declare readonly option?: string;
  /** A value for `option` that would work. */
  declare readonly value?: unknown;
  /** What to do about the problem. The message includes this text after the reason. */
  declare readonly remedy?: string;

  /** Creates an error whose message combines `reason` with the place and remedy in `details`. */
  constructor(
    code: ErrorCode,
    reason: string,
    details: ErrorPlace & Advice = {},
    options?: ErrorOptions,
  ) {
    const { file, offset, item, option, value, remedy } = details;
    super(locate(remedy === undefined ? reason : `${reason}; ${remedy}`, details), options);
    this.code = code;
    for (const [name, detail] of Object.entries({ file, offset, item, option, value, remedy }))
      if (detail !== undefined) Object.assign(this, { [name]: detail });
  }

  static {
    this.prototype.name = 'CborseekError';
  }
}

function locate(reason: string, { file, offset, item }: ErrorPlace): string {
  const within = [
    item !== undefined && `item ${item}`,
    offset !== undefined && `byte ${offset}`,
  ].filter(Boolean);
  return (
    (file === undefined ? '' : `${file}: `) +
    reason +
    (within.length > 0 ? ` (${within.join(', ')})` : '')
  );
}

/** @internal The code of any error that has one. */
export function codeOf(error: unknown): unknown {
  return (error as { code?: unknown } | null | undefined)?.code;
}

/** @internal Nesting within `maxDepth` can still exhaust a stack that was already deep. */
export function typedIfOverflow(error: unknown): unknown {
  if (!(error instanceof RangeError && error.message.includes('call stack'))) return error;
  return new CborseekError(
    'ERR_LIMIT',
    'the nesting is too deep for the JavaScript stack',
    {},
    { cause: error },
  );
}

/** @internal Runs an action, swallows any error, and returns whether the action succeeded. */
export function succeeds(action: () => void): boolean {
  try {
    action();
    return true;
  } catch {
    return false;
  }
}
