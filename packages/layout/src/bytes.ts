import { StridedError } from './errors.js';

/** A typed array of Node 20 holds no more. Engines throw the same `RangeError` past their limit as without memory. */
const LARGEST_EVERYWHERE = 2 ** 32;

/** Zeroed bytes. Failing to get them is a `StridedError`. */
export function newBytes(size: number): Uint8Array<ArrayBuffer> {
  try {
    return new Uint8Array(size);
  } catch (cause) {
    throw new StridedError(
      size > LARGEST_EVERYWHERE ? 'ERR_OVERFLOW' : 'ERR_OUT_OF_MEMORY',
      `cannot allocate an ArrayBuffer of ${size} bytes; take a slice`,
      { cause },
    );
  }
}
