/** Finds the arrays in a .npy file, where each `np.save` to the open file has added one. */

import { StridedError } from '@strided/layout';
import { pastLimit } from '../errors.js';
import { checkHeap, MOST_TENSORS } from '../limits.js';
import { type ByteSource, bytesAt, unchanged } from '../source.js';
import { type Stored, sizeOf } from '../stored.js';
import type { Contents } from '../tensor-file.js';
import { latin1 } from '../text.js';
import { NPY_SIGNATURE, readNpyHeader } from './read.js';

/** The heap that listing one array takes. */
const HEAP_PER_ARRAY = 256;

/** The array whose header is at `position`. */
export function storedNpy(source: ByteSource, position = 0): Stored {
  const label =
    position === 0 ? source.label : `the array from byte ${position} of ${source.label}`;
  const start = (length: number): Uint8Array => bytesAt(source, position, length, 'its header');
  const { info, order, size } = readNpyHeader({ label, size: source.size - position, start });
  return { source, info, order, position: position + size };
}

/** Where another array follows this one, if one does. As in NumPy, other bytes are ignored. */
function nextAfter({ source, info, position }: Stored): number | undefined {
  const end = (position as number) + Number(sizeOf(info.shape, info.dtype.itemsize));
  const length = Math.min(source.size - end, NPY_SIGNATURE.length);
  const start = latin1(bytesAt(source, end, length, 'its next array'));
  return length > 0 && NPY_SIGNATURE.startsWith(start) ? end : undefined;
}

/** They are named as `np.savez` names arrays. One that cannot be read fails alone, and ends the list. */
export function npyContents(source: ByteSource): Contents {
  const { label } = source;
  const first = storedNpy(source);
  const tensors = new Map([['arr_0', () => first]]);
  for (let next = nextAfter(first); next !== undefined; ) {
    const position = next;
    if (tensors.size === MOST_TENSORS)
      throw pastLimit(label, `at byte ${position}`, `${MOST_TENSORS} arrays`);
    checkHeap(label, `at byte ${position}`, tensors.size * HEAP_PER_ARRAY);
    tensors.set(`arr_${tensors.size}`, () => unchanged(source, () => storedNpy(source, position)));
    try {
      next = nextAfter(storedNpy(source, position));
    } catch (error) {
      if (!(error instanceof StridedError) || error.code === 'ERR_IO') throw error;
      break;
    }
  }
  return { label, tensors, metadata: {}, close: () => source.close() };
}
