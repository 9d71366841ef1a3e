/** All that the runtime asks of Node. Its modules are loaded on first use, to keep start-up short. */

/** Checks of a value's class, which hold for any realm's. */
export type TypeChecks = Record<
  'isAnyArrayBuffer' | 'isSharedArrayBuffer' | 'isTypedArray',
  (value: unknown) => boolean
>;

/** The means of forbidding a buffer's transfer. */
export interface Marking {
  markAsUntransferable?(buffer: object): void;
  /** From Node 21. */
  isMarkedAsUntransferable?(buffer: object): boolean;
}

let types: typeof import('node:util').types | undefined;

/** Node's own, which are more than {@link TypeChecks}. */
export function typeChecks(): typeof import('node:util').types {
  types ??= process.getBuiltinModule('node:util').types;
  return types;
}

/** See {@link Marking}. */
export function marking(): Marking {
  return process.getBuiltinModule('node:worker_threads');
}

/** The most bytes that an `ArrayBuffer` holds. */
export function maxBufferSize(): number {
  return process.getBuiltinModule('node:buffer').constants.MAX_LENGTH;
}

/** The bytes of heap in which values can stay. */
export function freeHeap(): number {
  const available = process.getBuiltinModule('node:v8').getHeapStatistics().total_available_size;
  // V8 counts its young generation as available. On a small machine that is smaller too.
  const young = (Number.parseInt(process.versions.v8, 10) >= 13 ? 192 : 48) * 2 ** 20;
  return Math.max(available - young, available / 16);
}

/** The bytes that the process has resident, outside the heap. */
export function residentOffHeap(): number {
  const heap = process.getBuiltinModule('node:v8').getHeapStatistics().total_physical_size;
  return process.memoryUsage.rss() - heap;
}

/** Reports an error that has no caller. */
export function warn(error: Error): void {
  process.emitWarning(error);
}

/** Runs `work` once the event loop has turned. */
export function afterTurn(work: () => void): void {
  setImmediate(work);
}
