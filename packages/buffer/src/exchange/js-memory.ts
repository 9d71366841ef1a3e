/** Holds on memory that arrives as a typed array, a `DataView` or an `ArrayBuffer`. */

import { describe, StridedError, type TypedArray } from '@strided/layout/internal';
import { backend } from '../backend/index.js';
import { makeRoom, Storage, storageOverArray, typeChecks } from '../memory/index.js';
import { type ExternalBuffer, externalBufferOf } from './alias.js';

/** Memory that JavaScript allocated. */
export type Bytes = ArrayBufferLike | ArrayBufferView;

/** Whether `value` is an `ArrayBuffer` of either kind, or a view of one, from any realm. */
export function isBytes(value: unknown): value is Bytes {
  if (ArrayBuffer.isView(value)) return true;
  return typeof value === 'object' && typeChecks().isAnyArrayBuffer(value);
}

/** Runs `view`, which fails only on a buffer that is detached or has shrunk. */
function whileAttached(view: () => Uint8Array): Uint8Array {
  try {
    return view();
  } catch (cause) {
    const message = 'cannot view an ArrayBuffer that is detached; view the one that replaced it';
    throw new StridedError('ERR_CLOSED', message, { cause });
  }
}

/** Holds a typed array's own window. */
export function storageOfArray(array: TypedArray): Storage {
  const size = array.byteLength;
  if (size === 0) checkAttached(array);
  const external = externalBufferOf(array);
  if (external === undefined || size === 0) return storageOverArray(array, size);
  return storageUnder(array, external);
}

function checkAttached(array: TypedArray): void {
  whileAttached(() => new Uint8Array(array.buffer, 0, 0));
}

/** Strided made this array, so hold the allocation itself, which cannot be detached. */
function storageUnder(array: TypedArray, external: ExternalBuffer): Storage {
  const size = array.byteLength;
  makeRoom();
  const reference = backend().exchange.retainAlias(external.alias);
  if (reference === null) return storageOverArray(array, size);
  const storage = new Storage(reference, null, size, null);
  storage.base = external.offset + array.byteOffset;
  storage.readonly = external.readonly;
  return storage;
}

/** Holds any kind of JavaScript memory, as bytes. */
export function storageOfBytes(bytes: Bytes): Storage {
  if (!isBytes(bytes)) {
    const message = `expected a typed array, a DataView or an ArrayBuffer, got ${describe(bytes)}`;
    throw new StridedError('ERR_ARGUMENT', message);
  }
  if (typeChecks().isTypedArray(bytes)) return storageOfArray(bytes as TypedArray);
  return storageOfArray(
    whileAttached(() =>
      ArrayBuffer.isView(bytes)
        ? new Uint8Array(bytes.buffer, bytes.byteOffset, bytes.byteLength)
        : new Uint8Array(bytes, 0, bytes.byteLength),
    ),
  );
}
