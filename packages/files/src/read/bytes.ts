/** Bytes that a program has, as an input. */

import { isBytes } from '@strided/buffer/internal/exchange';
import { describe, type Steps, StridedError, slice } from '@strided/layout/internal';
import { StridedMemoryView } from '@strided/memoryview';
import { type OpenInput, readerBy } from '../input.js';

function* readFrom(memory: StridedMemoryView, target: Uint8Array, position: number): Steps<void> {
  if (target.length === 0) return;
  const part = memory.sliced(slice(position, position + target.length));
  part.borrow((found) => target.set(found as Uint8Array), { copy: false });
}

/** The arrays that are read from it alias the bytes. */
export function inputOfBytes(bytes: unknown, readonly: boolean): OpenInput {
  if (!isBytes(bytes)) {
    throw new StridedError(
      'ERR_ARGUMENT',
      `expected a path, a URL or bytes, got ${describe(bytes)}; openTensorsAsync() and loadNpyAsync() also take a Blob, or a source with size and read()`,
    );
  }
  const memory = StridedMemoryView.fromTypedArray(bytes, { dtype: 'uint8', readonly });
  const read = (target: Uint8Array, position: number): Steps<void> =>
    readFrom(memory, target, position);
  return {
    label: `the ${memory.size} bytes given`,
    size: memory.size,
    ahead: 0,
    memory,
    reader: (start) => readerBy(read, start),
    close: () => memory.close(),
  };
}
