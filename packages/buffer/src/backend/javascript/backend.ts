/** The back end without native memory. Its results are the addon's, bit for bit. */

import { StridedError } from '@strided/layout/internal';
import type { Backend, Batch, CopySettings, Operand, Take } from '../contract.js';
import { copyParts } from './batch.js';
import { collector } from './collector.js';
import { copy } from './copy.js';
import type { Memory } from './memory.js';
import { broadcast, destinationOf, sideOf } from './side.js';
import { checkedPositions, take } from './take.js';
import { finish, finishLater, type Work } from './work.js';

function allocate(size: number): Uint8Array {
  try {
    return new Uint8Array(size);
  } catch (cause) {
    const message = `cannot allocate an ArrayBuffer of ${size} bytes; work on a slice at a time`;
    throw new StridedError('ERR_OUT_OF_MEMORY', message, { cause });
  }
}

/** Work that has passed every check, and the memory that it uses. */
type Checked = [work: Work, memories: Memory[]];

function checkedCopy(to: Operand, from: Operand, settings: CopySettings = {}): Checked {
  const dst = destinationOf(to);
  const src = broadcast(sideOf(from), dst.shape);
  return [copy(dst, src, settings), [dst.memory, src.memory]];
}

function checkedTake(job: Take): Checked {
  const [dst, src] = [destinationOf(job.dst), sideOf(job.src)];
  return [take(job, dst, src, checkedPositions(job)), [dst.memory, src.memory]];
}

function checkedParts(job: Batch): Checked {
  const [dst, sources] = [destinationOf(job.dst), job.sources.map(sideOf)];
  return [copyParts(job, dst, sources), [dst, ...sources].map(({ memory }) => memory)];
}

/** `why` says why there is no addon, and what to do about it. */
export function javaScriptBackend(why: string): Backend {
  const refuse = (what: string): never => {
    throw new StridedError('ERR_UNAVAILABLE', `${what} needs native memory, and ${why}`);
  };
  return {
    isNative: false,
    allocate,
    copy: (dst, src, settings) => finish(checkedCopy(dst, src, settings)[0]),
    copyAsync: (dst, src, settings) => finishLater(...checkedCopy(dst, src, settings)),
    take: (job) => finish(checkedTake(job)[0]),
    takeAsync: (job) => finishLater(...checkedTake(job)),
    copyParts: (job) => finish(checkedParts(job)[0]),
    copyPartsAsync: (job) => finishLater(...checkedParts(job)),
    memoryStats: () => ({ allocations: 0, bytes: 0 }),
    collector,
    get allocations() {
      return refuse('an address, or memory that other processes or a GPU can reach,');
    },
    get files() {
      return refuse('mapping a file');
    },
    get streams() {
      return refuse('a CUDA stream');
    },
    get exchange() {
      return refuse('an exchange through DLPack, Python or a share token');
    },
    get kernels() {
      return refuse('a CUDA kernel');
    },
    get cuda() {
      return refuse('CUDA');
    },
  };
}
