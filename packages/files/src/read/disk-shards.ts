/** A sharded model in a folder. */

import type { Steps } from '@strided/layout/internal';
import { inputOfFile } from '../disk/input.js';
import { fs, paths } from '../disk/node.js';
import { changed, quoted } from '../errors.js';
import type { Format } from '../format.js';
import { type OpenInput, unchanged } from '../input.js';
import { once } from '../parallel.js';
import { type Model, modelOf } from './model.js';
import { type Index, readIndex } from './model-index.js';
import { shardedModel } from './sharded.js';

/** The shards that are opened at once. More could use up the process's descriptors. */
const MOST_HELD = 64;

/** Tells one version of the file at a path from another. */
function stampOf(path: string): string | undefined {
  try {
    const { dev, ino, size, mtimeMs, ctimeMs } = fs().statSync(path);
    return [dev, ino, size, mtimeMs, ctimeMs].join();
  } catch {
    return undefined;
  }
}

/** One shard, as it was when its model was opened. */
class Shard {
  readonly #path: string;
  readonly #isMapped: boolean;
  readonly #stamp: string | undefined;
  #source: OpenInput | undefined;
  readonly model: () => Steps<Model>;

  constructor(path: string, isMapped: boolean, wanted: Format | undefined) {
    this.#path = path;
    this.#isMapped = isMapped;
    this.#stamp = stampOf(path);
    this.model = once(() => this.#read(wanted));
  }

  *open(): Steps<OpenInput> {
    if (this.#source !== undefined) return this.#source;
    const source = yield* inputOfFile(this.#path, { isMapped: this.#isMapped, isWatched: true });
    const isAsItWas = stampOf(this.#path) === this.#stamp;
    // A synchronous call may have opened it meanwhile.
    if (isAsItWas) this.#source ??= source;
    if (this.#source !== source) source.close();
    if (this.#source === undefined) throw changed(quoted(this.#path), 'its model was opened');
    return this.#source;
  }

  *#read(wanted: Format | undefined): Steps<Model> {
    return yield* modelOf(yield* this.open(), wanted);
  }

  close(): void {
    this.#source?.close();
  }
}

/** Reads the index at `path`. */
export function* indexAt(path: string): Steps<Index> {
  const source = yield* inputOfFile(path);
  try {
    return yield* unchanged(source, readIndex(source));
  } finally {
    source.close();
  }
}

/** Each shard's header is read on first need, so a model that is partly downloaded can be read in part. */
export function* shardedOnDisk(path: string, isMapped: boolean, wanted?: Format): Steps<Model> {
  const [stamp, folder] = [stampOf(path), paths().resolve(path, '..')];
  const index = yield* indexAt(path);
  const shards = new Map<string, Shard>();
  for (const name of new Set(index.tensors.values()))
    shards.set(name, new Shard(paths().join(folder, name), isMapped, wanted));
  // A save replaces the index before any shard that it names.
  if (stampOf(path) !== stamp) throw changed(index.label);
  for (const shard of [...shards.values()].slice(0, MOST_HELD)) {
    try {
      yield* shard.open();
    } catch {
      // It fails again when it is asked for.
    }
  }
  return shardedModel(index, {
    isRemote: false,
    modelAt: (name) => (shards.get(name) as Shard).model(),
    close() {
      for (const shard of shards.values()) shard.close();
    },
  });
}
