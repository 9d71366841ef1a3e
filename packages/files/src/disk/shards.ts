/** A model whose tensors are spread over several safetensors files, which an index names. */

import { runNow } from '@strided/layout/internal';
import { malformed, quoted } from '../errors.js';
import { type ByteSource, unchanged } from '../source.js';
import type { Stored } from '../stored.js';
import type { Contents } from '../tensor-file.js';
import { changed } from './changes.js';
import { readIndex } from './model-index.js';
import { fs } from './node.js';
import { sourceOfFile } from './source.js';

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
  #source: ByteSource | undefined;
  #contents: Contents | undefined;

  constructor(path: string, isMapped: boolean, isHeld: boolean) {
    this.#path = path;
    this.#isMapped = isMapped;
    this.#stamp = stampOf(path);
    try {
      if (isHeld) this.#open();
    } catch {
      // It fails again when it is asked for.
    }
  }

  #open(): ByteSource {
    const source = sourceOfFile(this.#path, this.#isMapped);
    try {
      if (stampOf(this.#path) !== this.#stamp) throw changed(this.#path, 'its model was opened');
      if (source.watch) runNow(source.watch());
    } catch (error) {
      source.close();
      throw error;
    }
    this.#source = source;
    return source;
  }

  contents(read: (source: ByteSource) => Contents): Contents {
    const source = this.#source ?? this.#open();
    this.#contents ??= unchanged(source, () => read(source));
    return this.#contents;
  }

  close(): void {
    this.#source?.close();
  }
}

/** Each shard's header is read on first need, so a model that is partly downloaded can be read in part. */
export function shardedContents(
  path: string,
  isMapped: boolean,
  read: (source: ByteSource) => Contents,
): Contents {
  const label = quoted(path);
  const { shardPaths, metadata } = readIndex(path);
  const find = (name: string, shard: Shard): Stored => {
    const contents = shard.contents(read);
    const found = contents.tensors.get(name);
    if (found !== undefined) return found();
    throw malformed(label, `at ${quoted(name)}`, `its shard ${contents.label} has no such tensor`);
  };

  const shards = new Map<string, Shard>();
  const tensors = new Map<string, () => Stored>();
  for (const [name, shardPath] of shardPaths) {
    const shard = shards.get(shardPath) ?? new Shard(shardPath, isMapped, shards.size < MOST_HELD);
    shards.set(shardPath, shard);
    tensors.set(name, () => find(name, shard));
  }
  return {
    label,
    tensors,
    metadata,
    close() {
      for (const shard of shards.values()) shard.close();
    },
  };
}
