/** Saves a model in a folder, as Transformers does. */

import type { DTypeLike } from '@strided/layout';
import {
  checkedOptions,
  describe,
  optionNames,
  runLater,
  runNow,
  type Steps,
  StridedError,
} from '@strided/layout/internal';
import { withDrafts } from '../disk/drafts.js';
import { fs, paths } from '../disk/node.js';
import { inTurn, targetOf } from '../disk/order.js';
import { ioError, pathOf, realPath } from '../disk/paths.js';
import { writeDraft } from '../disk/replace.js';
import { LONGEST_INDEX } from '../limits.js';
import { checkedProgress } from '../progress.js';
import { checkedMetadata, safetensorsContent } from '../safetensors/write.js';
import type { ModelOptions, NamedArrays, OnProgress } from '../types.js';
import { holding, metadataOf } from './arrays.js';
import { type Content, ContentWriter, sizeOfContent } from './content.js';
import { INDEX, MOST_SHARDS, newTag, shardName, WHOLE } from './model-names.js';
import { ownFilesIn, type ShardDrafts, swapModel } from './model-swap.js';
import { bytesIn, type Savable } from './savable.js';

const MODEL_OPTIONS = /* @__PURE__ */ optionNames<ModelOptions>({
  dtype: true,
  names: true,
  onProgress: true,
  metadata: true,
  maxShardBytes: true,
});

const USUAL_SHARD_BYTES = 5e9;

/** What is to be written. */
interface Plan {
  shards: Content[];
  /** With several shards: the index, and the one that names them by `tag`. */
  indexes?: [usual: Content, tagged: Content];
  tag: string;
}

/** Fills each shard in turn. A tensor that is larger than a shard has one to itself. */
function shardsOf(arrays: ReadonlyMap<string, Savable>, mostBytes: number): Map<string, Savable>[] {
  const shards = [new Map<string, Savable>()];
  let filled = 0;
  for (const [name, array] of arrays) {
    const size = bytesIn(array);
    if (filled > 0 && filled + size > mostBytes) {
      shards.push(new Map());
      filled = 0;
    }
    shards[shards.length - 1].set(name, array);
    filled += size;
  }
  if (shards.length <= MOST_SHARDS) return shards;
  throw new StridedError(
    'ERR_ARGUMENT',
    `${shards.length} shards are past the limit of ${MOST_SHARDS}; raise maxShardBytes`,
  );
}

/** The weight map is written by hand, since an object would put names that are numbers first. */
function indexOf(shards: Map<string, Savable>[], metadata: object, tag?: string): Content {
  let size = 0;
  const lines = shards.flatMap((shard, index) =>
    [...shard].map(([name, array]) => {
      size += bytesIn(array);
      return `    ${JSON.stringify(name)}: "${shardName(index, shards.length, tag)}"`;
    }),
  );
  const about = JSON.stringify({ ...metadata, total_size: size });
  const header = new TextEncoder().encode(
    `{\n  "metadata": ${about},\n  "weight_map": {\n${lines.join(',\n')}\n  }\n}\n`,
  );
  if (header.length <= LONGEST_INDEX) return { header, arrays: [] };
  throw new StridedError(
    'ERR_ARGUMENT',
    `these names and metadata are past the limit of ${LONGEST_INDEX} bytes of index`,
  );
}

function planOf(
  arrays: ReadonlyMap<string, Savable>,
  mostBytes: number,
  metadata: Record<string, string>,
): Plan {
  const [shards, tag] = [shardsOf(arrays, mostBytes), newTag()];
  return {
    shards: shards.map((shard) => safetensorsContent(shard, metadata)),
    indexes:
      shards.length > 1 ? [indexOf(shards, metadata), indexOf(shards, metadata, tag)] : undefined,
    tag,
  };
}

function writeModel(
  folder: string,
  { shards, indexes, tag }: Plan,
  onProgress: OnProgress | undefined,
  isOvertaken: () => boolean,
): Steps<void> {
  return withDrafts(folder, function* (newDraft) {
    const writer = new ContentWriter(shards, onProgress);
    const replaces = ownFilesIn(folder).length > 0;
    function* draftOf(name: string, content: Content): Steps<string> {
      const [draft, leastSize] = [newDraft(), sizeOfContent(content)];
      yield* writeDraft(
        draft,
        paths().join(folder, name),
        { leastSize, write: (sink) => writer.write(content, sink) },
        () => replaces,
      );
      return draft;
    }
    if (indexes === undefined)
      return yield* swapModel(folder, yield* draftOf(WHOLE, shards[0]), isOvertaken);
    const drafts: ShardDrafts['shards'] = [];
    for (const [index, content] of shards.entries()) {
      const [name, taggedName] = [undefined, tag].map((each) =>
        shardName(index, shards.length, each),
      );
      drafts.push({ draft: yield* draftOf(name, content), name, taggedName });
    }
    const [index, taggedIndex] = [
      yield* draftOf(INDEX, indexes[0]),
      yield* draftOf(INDEX, indexes[1]),
    ];
    yield* swapModel(folder, { shards: drafts, index, taggedIndex }, isOvertaken);
  });
}

function* saving(
  given: string | URL,
  arrays: NamedArrays,
  all: ModelOptions | undefined,
): Steps<void> {
  const options = checkedOptions(all, MODEL_OPTIONS);
  const { maxShardBytes = USUAL_SHARD_BYTES } = options;
  if (typeof maxShardBytes !== 'number' || !(maxShardBytes >= 1))
    throw new StridedError(
      'ERR_ARGUMENT',
      `maxShardBytes must be a number of bytes, such as 2e9, got ${describe(maxShardBytes)}`,
    );
  const [folder, onProgress] = [pathOf(given), checkedProgress(options.onProgress)];
  // Transformers before version 5 refuses a file that does not name its framework.
  const metadata = { format: 'pt', ...(checkedMetadata(options.metadata) ?? metadataOf(arrays)) };
  yield* holding(arrays, options, function* (held) {
    const plan = planOf(held, maxShardBytes, metadata);
    try {
      fs().mkdirSync(folder, { recursive: true });
      const real = realPath(folder);
      yield* inTurn(targetOf(real), 'replaces', function* (isOvertaken) {
        if (!isOvertaken()) yield* writeModel(real, plan, onProgress, isOvertaken);
      });
    } catch (cause) {
      throw ioError('save', folder, cause);
    }
  });
}

/**
 * Saves arrays, or the tensors of an open file, as a model's safetensors: one file, or shards and
 * an index. It makes the folder, and replaces the model that is there. A save that fails or is
 * killed never leaves a mix of the two.
 *
 * @throws `ERR_DTYPE` for a dtype that safetensors lacks; `ERR_IO` if the folder cannot be written.
 * @example
 * ```ts
 * saveModel('converted', { weight: new Float32Array(4) }, { dtype: 'bfloat16' });
 * console.log(openTensors('converted').info('weight').dtype.name); // bfloat16
 * ```
 */
export function saveModel<const S extends DTypeLike = DTypeLike>(
  folder: string | URL,
  arrays: NamedArrays,
  options?: ModelOptions<S>,
): void {
  runNow(saving(folder, arrays, options));
}

/**
 * {@link saveModel}, off the event loop. The arrays or their file may be closed meanwhile, but not
 * changed.
 *
 * @throws Rejects as {@link saveModel} throws.
 * @example
 * ```ts
 * await saveModelAsync('saved', { weight: new Float32Array(4) });
 * console.log(openTensors('saved').names); // [ 'weight' ]
 * ```
 */
export function saveModelAsync<const S extends DTypeLike = DTypeLike>(
  folder: string | URL,
  arrays: NamedArrays,
  options?: ModelOptions<S>,
): Promise<void> {
  return runLater(saving(folder, arrays, options));
}
