// Handing an open source to a worker thread.
import { decodeSettings, type DecodeOptions } from '../codec/options';
import { loadSettings } from '../codec/tape-reader';
import type { ArenaOptions } from '../core/arena';
import { invalidArgument } from '../core/arguments';
import type { FileKind } from '../files/file-name';
import { CborseekError } from '../core/errors';
import { core } from '../core/addon';
import { Handle, type OpenOptions } from './handle';

/**
 * The result of `share()` on a log or a document. It is plain data, so send it to a worker in
 * `workerData` or with `postMessage`, and open it there with {@link openShared}.
 */
export interface Shared<Kind extends FileKind = FileKind> {
  /** Whether a log or a document was shared. */
  readonly kind: Kind;
  /** @internal */
  readonly id: number;
  /** @internal */
  readonly process: number;
  /** @internal */
  readonly file: string | undefined;
  /** @internal All but those that cannot be cloned. */
  readonly options: OpenOptions;
}

/**
 * The result of `share()` on a dataset. Send it to a worker, and open it there with
 * {@link openShared}.
 */
export interface SharedDataset {
  /** Marks the handle as belonging to a dataset. */
  readonly kind: 'dataset';
}

/** @internal */
export function share<Kind extends FileKind>(handle: Handle, kind: Kind): Shared<Kind> {
  const options = { ...handle.options, arena: undefined, tags: undefined };
  return { kind, id: core.share(handle.native), process: process.pid, file: handle.file, options };
}

/** @internal */
export function openSharedHandle(
  shared: Shared,
  own: Pick<DecodeOptions, 'tags'> & ArenaOptions,
): Handle {
  if (typeof (shared as Partial<Shared> | undefined)?.id !== 'number') {
    throw invalidArgument('handle', 'what `share()` returned', shared);
  }
  own.arena?.requireOpen();
  const options = { ...shared.options, ...own };
  const settings = decodeSettings(options);
  loadSettings(settings);
  const native =
    shared.process === process.pid
      ? core.openShared(shared.id, settings.structuralTags)
      : undefined;
  if (native) {
    const handle = new Handle(native, shared.kind, shared.file, options, settings);
    handle.isShared = true;
    return handle;
  }

  // The sharer may close before a worker has started, and that must not break the worker.
  if (shared.file !== undefined) return Handle.open(shared.file, shared.kind, options);
  throw new CborseekError(
    'ERR_CLOSED',
    'the shared bytes were closed before this thread opened them',
  );
}
