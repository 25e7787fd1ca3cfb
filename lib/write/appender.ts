import { fdatasyncSync } from 'node:fs';
import { Frame } from '../codec/frame';
import { core } from '../core/addon';
import type { LockedFile } from '../files/lock';
import { absolutePath } from '../files/paths';
import { Checkpoint } from './checkpoint';
import { cutTail, writeFrame } from './tail';

/** Keeps the index and the checksums of a locked log, for a caller who writes its items itself. */
export class Appender {
  private readonly builder: Native.Builder;
  private readonly checkpoint: Checkpoint;
  private dataEnd: number;

  /** Cuts off a frame or a torn tail. */
  constructor(
    private readonly file: LockedFile,
    request: Native.IndexRequest,
    maxTornBytes: number,
  ) {
    const survey = core.surveyLog(file.descriptor, file.path, request);
    if (survey.damage) throw survey.damage;
    this.builder = survey.builder;
    this.dataEnd = survey.dataEnd;
    this.checkpoint = new Checkpoint(
      { ...file, path: absolutePath(file.path) },
      this.builder,
      this.dataEnd,
    );
    try {
      const { obstacle } = this.checkpoint;
      if (obstacle && survey.tail === Native.Tail.Frame) throw obstacle;
      cutTail(file, survey, maxTornBytes);
    } catch (error) {
      this.close();
      throw error;
    }
  }

  /** Takes items that have been written after the last. */
  add(items: Uint8Array): void {
    core.addItems(this.builder, items);
    this.checkpoint.reach((this.dataEnd += items.length));
    this.checkpoint.save();
  }

  /** Unless `isFinal`, stripes may stay in their side file. */
  seal(isFinal = false): void {
    const frame = new Frame(this.builder, !isFinal && this.checkpoint.keepsStripes);
    if (frame.size > 0) {
      fdatasyncSync(this.file.descriptor);
      writeFrame(this.file, this.dataEnd, frame);
      fdatasyncSync(this.file.descriptor);
    }
    this.checkpoint.remove(frame.staysOutside);
  }

  close(): void {
    this.checkpoint.close();
    core.freeBuilder(this.builder);
  }
}
