import { StridedError } from './errors.js';

/** Zeroed bytes. Failing to get them is a `StridedError`. */
export function newBytes(size: number): Uint8Array<ArrayBuffer> {
  try {
    return new Uint8Array(size);
  } catch (cause) {
    throw new StridedError(
      /allocation failed/i.test((cause as Error).message) ? 'ERR_OUT_OF_MEMORY' : 'ERR_OVERFLOW',
      `cannot allocate an ArrayBuffer of ${size} bytes; take a slice`,
      { cause },
    );
  }
}
