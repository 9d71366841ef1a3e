/** A file as a source of bytes. */

import { Descriptor } from '@strided/buffer/internal/memory';
import { type Steps, step } from '@strided/layout/internal';
import type { StridedMemoryView } from '@strided/memoryview';
import { quoted } from '../errors.js';
import type { ByteSource } from '../source.js';
import { Changes, changed } from './changes.js';
import { type Opened, openFile } from './descriptors.js';
import { moveDirectly } from './direct.js';
import { mapOpened } from './map.js';
import { fs } from './node.js';
import { ioError, promised } from './paths.js';

/** An open file, and how many sources hold it. */
interface Shared extends Opened {
  readonly label: string;
  readonly changes: Changes;
  readonly held: Descriptor;
  holders: number;
}

class FileSource implements ByteSource {
  readonly label: string;
  readonly size: number;
  readonly memory: StridedMemoryView | undefined;
  readonly isMapped: boolean;
  readonly #file: Shared;

  constructor(file: Shared, memory: StridedMemoryView | undefined) {
    this.label = file.label;
    this.size = file.facts.size;
    this.memory = memory;
    this.isMapped = memory !== undefined;
    this.#file = file;
    file.holders++;
  }

  /** Even a mapped file is read by the system, where one that has shrunk is no crash. */
  *read(target: Uint8Array, position: number): Steps<void> {
    const { descriptor, path } = this.#file;
    try {
      for (let at = 0; at < target.length; ) {
        const where = [descriptor, target, at, target.length - at, position + at] as const;
        const count = yield* step(
          () => fs().readSync(...where),
          () => promised<number>((done) => fs().read(...where, done)),
        );
        if (count === 0) throw changed(path);
        at += count;
      }
    } catch (cause) {
      throw ioError('read', path, cause);
    }
  }

  readInto(array: StridedMemoryView, position: number): Steps<boolean> {
    return moveDirectly(this.#file.descriptor, position, 'read', array);
  }

  watch(): Steps<void> {
    return this.#file.changes.watch();
  }

  check(): void {
    this.#file.changes.check();
  }

  retain(): ByteSource {
    return new FileSource(this.#file, this.memory?.retain());
  }

  close(): void {
    this.memory?.close();
    if (--this.#file.holders === 0) this.#file.held.close();
  }
}

/** Opens a file, which is closed at the latest when it is collected. */
export function sourceOfFile(path: string, isMapped: boolean): ByteSource {
  const opened = openFile(path);
  const held = new Descriptor(opened.descriptor, fs().closeSync);
  const file = { ...opened, label: quoted(path), changes: new Changes(opened), held, holders: 0 };
  try {
    return new FileSource(file, isMapped ? mapOpened(file, 'read') : undefined);
  } catch (error) {
    held.close();
    throw error;
  }
}
