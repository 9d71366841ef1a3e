/** Finds the arrays in a .npy file, where each `np.save` to the open file has added one. */

import { type Steps, StridedError } from '@strided/layout/internal';
import { pastLimit } from '../errors.js';
import { type Contents, type Format, type Stored, sizeOf } from '../format.js';
import { bytesAt, type Input, readingAhead } from '../input.js';
import { checkHeap, MOST_TENSORS } from '../limits.js';
import { latin1 } from '../text.js';
import { NPY_SIGNATURE, readNpyHeader, USUAL_NPY_HEADER } from './read.js';

/** The heap that listing one array takes. */
const HEAP_PER_ARRAY = 256;

/** An array of a .npy file, and where its data starts and ends. */
export interface StoredNpy extends Stored {
  readonly place: { readonly position: number };
  readonly end: number;
  readonly isFortran: boolean;
}

/** The array whose header is at `position`. */
export function* storedNpy(given: Input, position = 0): Steps<StoredNpy> {
  const source = yield* readingAhead(given, position, USUAL_NPY_HEADER);
  const label =
    position === 0 ? source.label : `the array from byte ${position} of ${source.label}`;
  const start = (length: number): Steps<Uint8Array> =>
    bytesAt(source, position, length, 'its header');
  const { info, layout, isFortran, size } = yield* readNpyHeader({
    label,
    size: source.size - position,
    start,
  });
  const end = position + size + Number(sizeOf(info.shape, info.dtype.itemsize));
  return { info, layout, isFortran, place: { position: position + size }, end };
}

/** Whether another array follows this one. As in NumPy, other bytes are ignored. */
export function* isFollowed(source: Input, { end }: StoredNpy): Steps<boolean> {
  const length = Math.min(source.size - end, NPY_SIGNATURE.length);
  return (
    length > 0 &&
    NPY_SIGNATURE.startsWith(latin1(yield* bytesAt(source, end, length, 'its next array')))
  );
}

/** They are named as `np.savez` names arrays. One that cannot be read fails alone, and ends the list. */
function* readAll(source: Input): Steps<Contents> {
  const { label } = source;
  const first = yield* storedNpy(source);
  const tensors = new Map<string, () => Stored | Steps<Stored>>([['arr_0', () => first]]);
  for (let last = first; yield* isFollowed(source, last); ) {
    const position = last.end;
    if (tensors.size === MOST_TENSORS)
      throw pastLimit(label, `at byte ${position}`, `${MOST_TENSORS} arrays`);
    checkHeap(label, `at byte ${position}`, tensors.size * HEAP_PER_ARRAY);
    tensors.set(`arr_${tensors.size}`, () => storedNpy(source, position));
    try {
      last = yield* storedNpy(source, position);
    } catch (error) {
      if (!(error instanceof StridedError) || error.code === 'ERR_IO') throw error;
      break;
    }
  }
  return { tensors, hasMoreHeaders: true };
}

/** NumPy's format for one array. */
export const NPY: Format = {
  name: 'a .npy file',
  opener: 'loadNpy',
  endings: ['.npy'],
  matches: (start) => start.startsWith(NPY_SIGNATURE),
  read: readAll,
};

/** The same, with no look for further arrays. */
export const FIRST_OF_NPY: Format = /* @__PURE__ */ Object.assign({}, NPY, {
  *read(source: Input): Steps<Contents> {
    const first = yield* storedNpy(source);
    return { tensors: new Map([['arr_0', () => first]]) };
  },
});
