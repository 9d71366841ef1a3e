/** The same as `engine.ts`, where there is no Node, and so no native memory to account for. */

import type { Threads, TypeChecks } from './engine.js';

/** The getter of `byteLength` throws for an object that only claims to be a buffer. */
function isBuffer(value: unknown, name: 'ArrayBuffer' | 'SharedArrayBuffer'): boolean {
  if ((value as ArrayBuffer | undefined)?.[Symbol.toStringTag] !== name) return false;
  // A page that is not isolated has no such class, though WebAssembly can make its instances.
  const { prototype = Object.getPrototypeOf(value) } = globalThis[name] ?? {};
  try {
    return Reflect.get(prototype, 'byteLength', value) >= 0;
  } catch {
    return false;
  }
}

const checks: TypeChecks = {
  isAnyArrayBuffer: (value) =>
    isBuffer(value, 'ArrayBuffer') || isBuffer(value, 'SharedArrayBuffer'),
  isSharedArrayBuffer: (value) => isBuffer(value, 'SharedArrayBuffer'),
  isTypedArray: (value) => ArrayBuffer.isView(value) && 'BYTES_PER_ELEMENT' in value,
};

export const typeChecks = (): TypeChecks => checks;

/** Only native code needs memory to stay in place. */
export const threads = (): Threads => ({ isMainThread: true });
export const bufferPoolSize = (): number => 0;
export const reallocatesOnTransfer = (): boolean => false;

/** A browser does not tell, and refuses by itself. */
export const maxBufferSize = (): number => Number.MAX_SAFE_INTEGER;

/** A browser does not tell. This is what a page can count on. */
export const freeHeap = (): number => 2 ** 30;

export const residentOffHeap = (): number => 0;
export const warn = (error: Error): void => console.warn(error);
export const usedHeap = (): number => 0;
export const collectGarbage = (): void => {};
export const afterQuiet = (): void => {};
