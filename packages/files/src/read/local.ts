/** Opens what a synchronous call can read: a path, or bytes. */

import type { Steps } from '@strided/layout/internal';
import { inputOfFile } from '../disk/input.js';
import { isPath, pathOf } from '../disk/paths.js';
import type { Format } from '../format.js';
import { inputOfBytes } from './bytes.js';
import { shardedOnDisk } from './disk-shards.js';
import { modelPathOf } from './folder.js';
import { type Model, modelOver } from './model.js';
import { isIndexName } from './model-index.js';

/** How a source is opened. */
export interface Opening {
  /** Any other is refused. */
  wanted?: Format;
  isMapped: boolean;
  /** Whether the program goes on while it is open, and so may change it. */
  isWatched: boolean;
}

/** Whether an index or a folder may stand for a file of that format, or of any. */
export function mayBeSharded(wanted: Format | undefined): boolean {
  return wanted === undefined || wanted.modelName !== undefined;
}

/** For a format of models, a path may also be that of an index, or of a folder. */
export function* openLocal(given: unknown, opening: Opening): Steps<Model> {
  const { wanted, isMapped } = opening;
  if (!isPath(given)) return yield* modelOver(inputOfBytes(given, isMapped), wanted);
  let path = pathOf(given);
  if (mayBeSharded(wanted)) {
    path = yield* modelPathOf(path, wanted);
    if (isIndexName(path)) return yield* shardedOnDisk(path, isMapped, wanted);
  }
  return yield* modelOver(yield* inputOfFile(path, opening), wanted);
}
