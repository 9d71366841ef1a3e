/**
 * Says whether JavaScript's memory stays in place while native code holds it. In Node the addon holds
 * V8's backing store, so the bytes outlive a transfer, and the end of their worker.
 */

import { backend } from '../backend/index.js';
import { bufferPoolSize, reallocatesOnTransfer, threads, typeChecks } from './engine.js';
import type { Storage } from './storage.js';

const WASM_PAGE = 65536;
const SYSTEM_PAGE = 4096n;

/** Nothing names WebAssembly's buffers, but they are whole, aligned pages. */
function mayBeWebAssembly(buffer: ArrayBuffer): boolean {
  return (
    buffer.byteLength % WASM_PAGE === 0 &&
    backend().allocations.addressOfArray(new Uint8Array(buffer, 0, 1)) % SYSTEM_PAGE === 0n
  );
}

/** Node 20 cannot be asked, but it refuses a duplicate in a transfer list only if it could be moved. */
function isUntransferable(buffer: ArrayBuffer): boolean {
  const { isMarkedAsUntransferable } = threads();
  if (isMarkedAsUntransferable !== undefined) return isMarkedAsUntransferable(buffer);
  try {
    structuredClone(0, { transfer: [buffer, buffer] });
    return !mayBeWebAssembly(buffer);
  } catch {
    return false;
  }
}

/**
 * When a worker ends, Node has other addons free the buffers that they made there, held or not. It
 * marks those as untransferable, and of its own only the pool that small `Buffer`s share.
 */
function endsWithThread(buffer: ArrayBuffer, size: number): boolean {
  if (threads().isMainThread) return false;
  const isPool = buffer.byteLength === bufferPoolSize() && size < buffer.byteLength / 2;
  return !isPool && isUntransferable(buffer);
}

/** Makes a transfer to a new length copy the bytes, as later versions do, and not reallocate them. */
function guardTransfers(buffer: ArrayBuffer): void {
  if (Object.hasOwn(buffer, 'transfer') || !Object.isExtensible(buffer)) return;
  for (const name of ['transfer', 'transferToFixedLength'] as const) {
    const value = function (this: ArrayBuffer, length?: number): ArrayBuffer {
      const moved = ArrayBuffer.prototype[name].call(this);
      if (length !== undefined && length !== moved.byteLength) return moved.slice(0)[name](length);
      guardTransfers(moved);
      return moved;
    };
    Object.defineProperty(buffer, name, { value, configurable: true, writable: true });
  }
}

const marked = new WeakSet<ArrayBuffer>();
let marksHold: boolean | undefined;

/** Where only the object can be held, its thread must last, and nothing may take its bytes. */
function holdsByObject(buffer: ArrayBuffer): boolean {
  const { isMainThread, markAsUntransferable } = threads();
  if (!isMainThread || typeChecks().isSharedArrayBuffer(buffer)) return isMainThread;
  if (marksHold === undefined) {
    const probe = new ArrayBuffer(1);
    try {
      markAsUntransferable?.(probe);
      probe.transfer();
      marksHold = false;
    } catch {
      marksHold = threads().isMarkedAsUntransferable?.(probe) === true;
    }
  }
  // Growing a marked WebAssembly memory aborts the process.
  if (!marksHold || mayBeWebAssembly(buffer)) return false;
  // A buffer that another addon made is marked already, in a way that stops no byte stream.
  if (!marked.has(buffer) && isUntransferable(buffer)) return false;
  markAsUntransferable?.(buffer);
  marked.add(buffer);
  return true;
}

/**
 * Prepares memory for use beyond the current call, and tells whether that is safe. An `'export'` may
 * outlast this thread, which waits for its `'work'` before it ends.
 */
export function prepareToHold({ array, size }: Storage, use: 'export' | 'work'): boolean {
  if (array === null || size === 0) return true;
  const buffer = array.buffer as ArrayBuffer;
  if (buffer.resizable) return false;
  // The loops in JavaScript check their memory at each turn.
  if (!backend().isNative) return true;
  if (!backend().allocations.holdsBytes) return holdsByObject(buffer);
  if (typeChecks().isSharedArrayBuffer(buffer)) return true;
  if (reallocatesOnTransfer()) guardTransfers(buffer);
  return use === 'work' || !endsWithThread(buffer, size);
}
