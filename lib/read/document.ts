import type { Resource } from '../core/arena';
import type { Cursor } from './cursor';
import type { Handle } from '../sources/handle';
import { flag } from '../core/arguments';
import { checkOptionNames } from '../core/option-names';
import { surveyFields, type FieldsOptions, type FieldSurvey } from './fields';
import type { DocumentInfo } from './info';
import { Offsets } from './offsets';
import { share, type Shared } from '../sources/shared';

/** One large value, read in place. */
export class Document implements Resource {
  /** The value itself. Nothing of it has been read. */
  readonly root: Cursor;
  /** The same look-ups as a cursor's, on plain numbers. */
  readonly offsets: Offsets;

  /** @internal */
  constructor(
    /** @internal */
    private readonly handle: Handle,
  ) {
    this.offsets = new Offsets(handle);
    this.root = this.offsets.cursor(handle.root);
  }

  /** Constant time. */
  info(): DocumentInfo {
    return this.handle.info<DocumentInfo>();
  }

  /** A handle for `openShared` in a worker. Constant time. */
  share(): Shared<'document'> {
    return share(this.handle, 'document');
  }

  /** Unmaps the file, unless another thread still has it open. */
  /** The paths in the value, with their types. */
  fields(options?: Pick<FieldsOptions, 'raw'>): FieldSurvey {
    checkOptionNames('fields', options, { raw: true });
    return surveyFields([this.root], flag('raw', options?.raw));
  }

  close(): void {
    this.handle.close();
  }

  [Symbol.dispose](): void {
    this.close();
  }
}
