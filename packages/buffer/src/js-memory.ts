/** Holds on memory that arrives as a typed array, a `DataView` or an `ArrayBuffer`. */

import { describe, StridedError, type TypedArray } from '@strided/layout/internal';
import { addon } from './addon.js';
import { leaseOf } from './expose.js';
import { Space } from './space.js';
import { Storage } from './storage.js';
import type { Bytes } from './types.js';

/** Whether `value` is an `ArrayBuffer` of either kind, or a view of one, from any realm. */
export function isBytes(value: unknown): value is Bytes {
  if (ArrayBuffer.isView(value)) return true;
  return typeof value === 'object' && nodeTypes().isAnyArrayBuffer(value);
}

let types: typeof import('node:util').types | undefined;

/** Node's type checks, loaded on first use to keep start-up short. */
export function nodeTypes(): typeof import('node:util').types {
  types ??= process.getBuiltinModule('node:util').types;
  return types;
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
  if (size === 0) whileAttached(() => new Uint8Array(array.buffer, 0, 0));
  const lease = leaseOf(array);
  const handle = lease === undefined || size === 0 ? 0 : addon().retainLease(lease.id);
  if (lease === undefined || handle === 0) return new Storage(0, array, size, Space.host);
  // Strided made this array, so hold the allocation itself, which cannot be detached.
  const storage = new Storage(handle, null, size, Space.unknown);
  storage.base = lease.offset + array.byteOffset;
  storage.readonly = lease.readonly;
  return storage;
}

/** Holds any kind of JavaScript memory, as bytes. */
export function storageOfBytes(bytes: Bytes): Storage {
  if (!isBytes(bytes)) {
    const message = `expected a typed array, a DataView or an ArrayBuffer, got ${describe(bytes)}`;
    throw new StridedError('ERR_ARGUMENT', message);
  }
  if (nodeTypes().isTypedArray(bytes)) return storageOfArray(bytes as TypedArray);
  return storageOfArray(
    whileAttached(() =>
      ArrayBuffer.isView(bytes)
        ? new Uint8Array(bytes.buffer, bytes.byteOffset, bytes.byteLength)
        : new Uint8Array(bytes, 0, bytes.byteLength),
    ),
  );
}
