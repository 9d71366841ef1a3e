import type { Encoder, Job, Operand } from '../contract.js';
import { FILE } from '../generated/job.js';

/**
 * Reads a dense host array from `position` of an open file, or writes it there. Node's own calls would
 * need an external `ArrayBuffer`, and each one over a large allocation starts a full collection.
 */
export function fileJob<Side extends Operand>(
  descriptor: number,
  position: number,
  isWrite: boolean,
  array: Side,
): Job<Side> {
  return {
    type: FILE,
    dst: isWrite ? undefined : array,
    sources: isWrite ? [array] : [],
    encode(list: Encoder): void {
      list.operand(array);
      for (const number of [descriptor, position, Number(isWrite)]) list.number(number);
    },
  };
}
