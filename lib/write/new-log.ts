import { makeFolderOf } from '../files/folder';
import { PendingFile } from '../logs/atomic-file';
import { LogFile } from './log-file';
import type { FileSettings, Mode } from './options';
import type { SinkOwner } from './sink';

/** A log under a temporary name, which it has until it is committed. */
export class NewLog extends LogFile {
  private constructor(
    private readonly pending: PendingFile,
    path: string,
    settings: FileSettings,
  ) {
    super({ ...pending.file, path, close: () => pending.close() }, settings);
  }

  static start(path: string, mode: Mode, settings: FileSettings, owner: SinkOwner): NewLog {
    const { mkdir, fileMode, within, divert } = settings;
    if (mkdir) makeFolderOf(path);
    const pending = new PendingFile(path, {
      replace: mode === 'overwrite',
      fileMode,
      within,
      divert,
      onSetback: (error) => owner.report(error),
    });
    return new NewLog(pending, path, settings);
  }

  async commit(): Promise<void> {
    await this.syncAsync();
    this.seal();
    this.pending.commit();
  }
}
