import { nativeKind } from '../../codec/index-options';
import { integerIn, oneOf } from '../../core/arguments';
import type { FileKind } from '../../files/files';
import type { TaskOptions } from '../../core/task-options';

/** What `verify` and `recover` both take. */
export interface RepairOptions extends TaskOptions {
  /** Where the data starts, after a header that is not CBOR. */
  offset?: number | undefined;
  /** With `'replace'`, text that is not UTF-8 is no damage, and its bytes are left as they are. */
  invalidUtf8?: 'error' | 'replace' | undefined;
}

/** @internal */
export function repairRequest(
  name: string,
  { offset = 0, invalidUtf8 = 'error' }: RepairOptions,
  kind?: FileKind,
): Native.RepairRequest {
  return {
    name,
    kind: nativeKind(kind),
    offset: integerIn('offset', offset, 0),
    allowInvalidUtf8: oneOf('invalidUtf8', invalidUtf8, ['error', 'replace']) === 'replace',
  };
}
