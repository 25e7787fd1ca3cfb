import { existsSync } from 'node:fs';
import {
  DECODE_OPTIONS,
  decodeSettings,
  type DecodeOptions,
  type DecodeSettings,
} from '../codec/options';
import { nativeKind } from '../codec/index-options';
import { loadSettings, type TapeContext } from '../codec/tape-reader';
import type { Arena, ArenaOptions } from '../core/arena';
import { flag, integerIn, isBytes, oneOf } from '../core/arguments';
import { withFile } from '../files/files';
import { pathOf, type FileKind, type Source } from '../files/file-name';
import { absolutePath } from '../files/paths';
import { CborseekError } from '../core/errors';
import type { OptionNames } from '../core/option-names';
import { Lifetime } from '../core/lifetime';
import { core, register } from '../core/addon';

/** The options for opening a log or a document. */
export interface OpenOptions extends DecodeOptions, ArenaOptions {
  /**
   * How far to trust the file's index. `'trust'` checks that the index is consistent with itself.
   * `'verify'` also checks it against the data, which reads the whole file while opening.
   * `'ignore'` never uses it. If the index fails a check, the file is scanned instead.
   *
   * @defaultValue `'trust'`
   */
  index?: 'trust' | 'verify' | 'ignore' | undefined;
  /**
   * Whether reads check the bytes against the file's checksums.
   *
   * @defaultValue `true`
   */
  checksums?: boolean | undefined;
  /**
   * The byte offset at which the CBOR starts, if a header of your own comes first.
   *
   * @defaultValue `0`
   */
  offset?: number | undefined;
}

/** @internal */
export const OPEN_OPTIONS: OptionNames<OpenOptions> = {
  index: true,
  checksums: true,
  offset: true,
  arena: true,
  ...DECODE_OPTIONS,
};

const INDEX_MODES = ['trust', 'verify', 'ignore'] as const;

/** @internal */
export function openRequest(
  name: string,
  kind: FileKind,
  options: OpenOptions,
  settings: DecodeSettings,
): Native.OpenRequest {
  return {
    name,
    kind: nativeKind(kind),
    index: INDEX_MODES.indexOf(oneOf('index', options.index ?? 'trust', INDEX_MODES)),
    offset: integerIn('offset', options.offset ?? 0, 0),
    checked: flag('checksums', options.checksums, true),
    structuralTags: settings.structuralTags,
  };
}

/** @internal One open source, which all of its cursors share. */
export class Handle implements TapeContext {
  /** The offset of the first value. */
  readonly root = register(Native.Register.Offset);

  /** Whether its end was settled by the thread that shared it. */
  isShared = false;
  /** `file`, whatever the working folder is by now. */
  readonly path: string | undefined;

  /** Must directly follow the call that made `opened`, which leaves the root in a register. */
  constructor(
    protected opened: Native.Handle,
    readonly kind: FileKind,
    readonly file: string | undefined,
    readonly options: OpenOptions,
    readonly settings: DecodeSettings,
    readonly lifetime = new Lifetime(),
  ) {
    this.path = file === undefined ? undefined : absolutePath(file);
    this.arena?.adopt(this);
  }

  static open(source: Source, kind: FileKind, options: OpenOptions = {}): Handle {
    options.arena?.requireOpen();
    const settings = decodeSettings(options);
    const file = isBytes(source) ? undefined : pathOf(source, 'source');
    const request = openRequest(file ?? '', kind, options, settings);
    const open = (from: number | Uint8Array): Handle => {
      loadSettings(settings);
      return new Handle(core.open(from, request), kind, file, options, settings);
    };
    return file === undefined ? open(source as Uint8Array) : withFile(file, open);
  }

  /** A dataset's handles override this, to open their file again when it is needed. */
  get native(): Native.Handle {
    return this.opened;
  }

  private get arena(): Arena | undefined {
    return this.options.arena;
  }

  /**
   * Throws if closed. Needed before returning a cached answer, which bypasses the core's own check.
   */
  requireOpen(): void {
    this.lifetime.require(this.file);
  }

  /** Throws if another file has taken the place of this one. */
  refuseIfReplaced(): void {
    if (!core.isUnlinked(this.native) || !existsSync(this.path!)) return;
    const reason = 'the file was replaced; open it again';
    throw new CborseekError('ERR_FILE_CHANGED', reason, { file: this.file });
  }

  info<Info>(): Info {
    const info = core.info(this.native) as Info;
    return this.file === undefined ? info : { file: this.file, ...info };
  }

  close(): void {
    this.lifetime.end();
    this.arena?.release(this);
    core.close(this.opened);
  }
}
