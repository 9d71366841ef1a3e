/** A file as an input. */

import { Descriptor } from '@strided/buffer/internal/memory';
import { type Steps, step } from '@strided/layout/internal';
import type { StridedMemoryView } from '@strided/memoryview';
import { changed, quoted } from '../errors.js';
import type { OpenInput, Reader } from '../input.js';
import { Changes } from './changes.js';
import { type Opened, openFile } from './descriptors.js';
import { moveDirectly } from './direct.js';
import { mapOpened } from './map.js';
import { fs } from './node.js';
import { ioError, promised } from './paths.js';

/** An open file, which stays open for as long as this object is reachable. */
interface Held extends Opened {
  held: Descriptor;
}

/** Even a mapped file is read by the system, where one that has shrunk is no crash. */
class FileReader implements Reader {
  readonly #file: Held;
  #position: number;

  constructor(file: Held, start: number) {
    this.#file = file;
    this.#position = start;
  }

  *read(target: Uint8Array): Steps<void> {
    const { descriptor, path } = this.#file;
    try {
      for (let at = 0; at < target.length; ) {
        const where = [descriptor, target, at, target.length - at, this.#position] as const;
        const count = yield* step(
          () => fs().readSync(...where),
          () => promised<number>((done) => fs().read(...where, done)),
        );
        if (count === 0) throw changed(quoted(path));
        at += count;
        this.#position += count;
      }
    } catch (cause) {
      throw ioError('read', path, cause);
    }
  }

  *readInto(array: StridedMemoryView): Steps<boolean> {
    const isRead = yield* moveDirectly(this.#file.descriptor, this.#position, 'read', array);
    if (isRead) this.#position += array.size * array.itemsize;
    return isRead;
  }
}

/**
 * Opens a file, which is closed at the latest when it is collected. `isWatched` makes its checks exact,
 * for one that stays open while the program goes on.
 */
export function* inputOfFile(
  path: string,
  { isMapped = false, isWatched = false } = {},
): Steps<OpenInput> {
  const opened = openFile(path);
  const file = { ...opened, held: new Descriptor(opened.descriptor, fs().closeSync) };
  try {
    const changes = new Changes(opened);
    // An append may come while it waits.
    const size = isWatched && (yield* changes.watch()) ? changes.check() : opened.facts.size;
    const memory = isMapped ? mapOpened(file, size, 'read') : undefined;
    return {
      label: quoted(path),
      size,
      ahead: 0,
      memory,
      isMapped,
      reader: (start) => new FileReader(file, start),
      check: () => changes.check(),
      close() {
        memory?.close();
        file.held.close();
      },
    };
  } catch (error) {
    file.held.close();
    throw error;
  }
}
