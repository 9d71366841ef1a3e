/** A model whose tensors are spread over the files that an index names. */

import type { Steps } from '@strided/layout/internal';
import { malformed, quoted } from '../errors.js';
import { isSteps } from '../format.js';
import type { Model } from './model.js';
import type { Index } from './model-index.js';

/** The files that an index names. */
export interface Shards extends Pick<Model, 'isRemote' | 'close'> {
  /** It throws for one that cannot be read, which leaves the others readable. */
  modelAt(path: string): Model | Steps<Model>;
}

/** The model has only the tensors that the index lists. */
export function shardedModel(index: Index, { isRemote, close, modelAt }: Shards): Model {
  return {
    ...index,
    isRemote,
    close,
    *find(name) {
      const answer = modelAt(index.tensors.get(name) as string);
      const shard = isSteps(answer) ? yield* answer : answer;
      if (shard.tensors.has(name)) return yield* shard.find(name);
      const cause = `its shard ${shard.label} has no such tensor`;
      throw malformed(index.label, `at ${quoted(name)}`, cause);
    },
  };
}
