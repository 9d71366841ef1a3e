/** The back end without native memory. Its results are the addon's, bit for bit. */

import { StridedError } from '@strided/layout/internal';
import type { Backend, Job, Work } from '../contract.js';
import { collector } from './collector.js';
import { sideOf } from './side.js';
import { finish, finishLater } from './work.js';

function allocate(size: number): Uint8Array {
  try {
    return new Uint8Array(size);
  } catch (cause) {
    const message = `cannot allocate an ArrayBuffer of ${size} bytes; work on a slice at a time`;
    throw new StridedError('ERR_OUT_OF_MEMORY', message, { cause });
  }
}

/** `why` says why there is no addon, and what to do about it. */
export function javaScriptBackend(why: string): Backend {
  const refuse = (what: string): never => {
    throw new StridedError('ERR_UNAVAILABLE', `${what} needs native memory, and ${why}`);
  };
  const workOf = (job: Job): Work => job.work?.() ?? refuse('this operation');
  return {
    isNative: false,
    allocate,
    run: (job) => finish(workOf(job)),
    start(job) {
      const operands = job.dst ? [job.dst, ...job.sources] : job.sources;
      return finishLater(
        workOf(job),
        operands.map((operand) => sideOf(operand).memory),
      );
    },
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
