/** Keeps JavaScript's memory in place while native code holds its address. */

import { backend } from '../backend/index.js';
import { marking, typeChecks } from './engine.js';
import type { Storage } from './storage.js';

const WASM_PAGE = 65536;
const SYSTEM_PAGE = 4096n;

const marked = new WeakSet<ArrayBufferLike>();

/**
 * A duplicate in a transfer list is reported only for a buffer that could be transferred. The
 * symbol cannot be cloned, so nothing ever is.
 */
function isTransferable(buffer: ArrayBuffer): boolean {
  try {
    structuredClone(Symbol(), { transfer: [buffer, buffer] });
  } catch (error) {
    return /duplicate/i.test((error as Error).message);
  }
  return false;
}

/**
 * Nothing tells WebAssembly's buffers from others directly, but they are whole, aligned pages that
 * cannot be transferred. Taking another buffer for one costs only a copy.
 */
function mayBeWebAssembly(buffer: ArrayBuffer): boolean {
  const isAligned = (): boolean =>
    backend().allocations.addressOfArray(new Uint8Array(buffer, 0, 1)) % SYSTEM_PAGE === 0n;
  return (
    buffer.byteLength % WASM_PAGE === 0 &&
    (!backend().isNative || isAligned()) &&
    !marking().isMarkedAsUntransferable?.(buffer) &&
    !isTransferable(buffer)
  );
}

/** Whether the memory can shrink or move, and so cannot be held past the current call. */
export function isMovable({ array, size }: Storage): boolean {
  if (array === null || size === 0) return false;
  const buffer = array.buffer as ArrayBuffer;
  if (marked.has(buffer) || typeChecks().isSharedArrayBuffer(buffer)) return false;
  return buffer.resizable || mayBeWebAssembly(buffer);
}

/** Marks memory that is not movable, once native code has taken its address. */
export function forbidTransfer({ array, size }: Storage): void {
  if (array === null || size === 0 || marked.has(array.buffer)) return;
  marked.add(array.buffer);
  if (typeChecks().isSharedArrayBuffer(array.buffer)) return;
  try {
    // An addon's external buffer counts as marked already. Node detaches it at exit, and Node 24
    // aborts there if it has been marked again.
    if (marking().isMarkedAsUntransferable?.(array.buffer)) return;
    marking().markAsUntransferable?.(array.buffer);
  } catch {
    // Bun and Deno may not implement it, which the docs list among the holes.
  }
}
