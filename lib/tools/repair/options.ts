import { nativeKind } from '../../codec/index-options';
import { integerIn, oneOf } from '../../core/arguments';
import type { FileKind } from '../../files/file-name';
import type { TaskOptions } from '../../core/task-options';

/** Options that {@link verify} and {@link recover} share. */
export interface RepairOptions extends TaskOptions {
  /**
   * The byte offset at which the data starts, after a header that is not CBOR.
   *
   * @defaultValue 0
   */
  offset?: number | undefined;
  /**
   * With `'replace'`, text that is not UTF-8 does not count as damage, and its bytes are left
   * unchanged.
   *
   * @defaultValue `'error'`
   */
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
