import type { Resource } from '../core/arena';
import type { Cursor } from './cursor';
import type { Handle } from '../sources/handle';
import { flag } from '../core/arguments';
import { checkOptionNames } from '../core/option-names';
import { surveyFields, type FieldsOptions, type FieldSurvey } from './fields';
import type { DocumentInfo } from './info';
import { Offsets } from './offsets';
import { share, type Shared } from '../sources/shared';

/**
 * One large value that is read in place, without decoding all of it. {@link openDocument} returns
 * one.
 */
export class Document implements Resource {
  /** A cursor on the document's top-level value. */
  readonly root: Cursor;
  /** The look-ups of a cursor, on plain byte offsets, for loops that should not allocate. */
  readonly offsets: Offsets;

  /** @internal */
  constructor(
    /** @internal */
    private readonly handle: Handle,
  ) {
    this.offsets = new Offsets(handle);
    this.root = this.offsets.cursor(handle.root);
  }

  /** Describes the file and its index, in constant time. */
  info(): DocumentInfo {
    return this.handle.info<DocumentInfo>();
  }

  /**
   * Returns a handle that a worker thread can pass to {@link openShared}. It takes constant time.
   */
  share(): Shared<'document'> {
    return share(this.handle, 'document');
  }

  /** Lists the paths in the value, with their types. */
  fields(options?: Pick<FieldsOptions, 'raw'>): FieldSurvey {
    checkOptionNames('fields', options, { raw: true });
    return surveyFields([this.root], flag('raw', options?.raw));
  }

  /** Closes the document, and unmaps the file unless another thread still has it open. */
  close(): void {
    this.handle.close();
  }

  /** Closes the document at the end of a `using` block. */
  [Symbol.dispose](): void {
    this.close();
  }
}
