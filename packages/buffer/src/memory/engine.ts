/** All that the runtime asks of Node. Its modules are loaded on first use, to keep start-up short. */

/** Checks of a value's class, which hold for any realm's. */
export type TypeChecks = Record<
  'isAnyArrayBuffer' | 'isSharedArrayBuffer' | 'isTypedArray',
  (value: unknown) => boolean
>;

/** This thread, and the means of forbidding a buffer's transfer to another. */
export interface Threads {
  isMainThread: boolean;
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

let workerThreads: Threads | undefined;

/** See {@link Threads}. */
export function threads(): Threads {
  workerThreads ??= process.getBuiltinModule('node:worker_threads');
  return workerThreads;
}

/** The size of the `ArrayBuffer`s that small `Buffer`s share. */
export function bufferPoolSize(): number {
  return Buffer.poolSize;
}

let reallocates: boolean | undefined;

/** Whether `transfer(newLength)` frees the old bytes even while they are held, as in Node 22. */
export function reallocatesOnTransfer(): boolean {
  reallocates ??=
    'transfer' in ArrayBuffer.prototype && Number.parseInt(process.versions.v8, 10) < 13;
  return reallocates;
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

/** The bytes of heap that are in use. */
export function usedHeap(): number {
  return process.getBuiltinModule('node:v8').getHeapStatistics().used_heap_size;
}

type Collect = (options?: { type: 'minor' }) => void;
let collect: Collect | undefined;

/** V8 gives its `gc` only to a context that is made while a flag is set. */
function findCollect(): Collect | undefined {
  const { setFlagsFromString } = process.getBuiltinModule('node:v8');
  const fromNewContext = () => process.getBuiltinModule('node:vm').runInNewContext('this.gc');
  const given = globalThis.gc ?? fromNewContext();
  if (given !== undefined) return given;
  setFlagsFromString('--expose-gc');
  try {
    return fromNewContext();
  } finally {
    setFlagsFromString('--no-expose-gc');
  }
}

/** Collects V8's young generation, or the whole heap. */
export function collectGarbage(type: 'minor' | 'major'): void {
  // Another thread may clear the flag too soon, and then the next call looks again.
  collect ??= findCollect();
  // Node 20 takes any options for those of a minor collection.
  if (type === 'minor') collect?.({ type });
  else collect?.();
}

let quiet: NodeJS.Timeout | undefined;

/** Runs `work` when this has not been called for `delay` ms. It keeps no process alive. */
export function afterQuiet(delay: number, work: () => void): void {
  if (quiet === undefined) {
    // Not the global, which a test framework may have replaced by a clock of its own.
    quiet = process.getBuiltinModule('node:timers').setTimeout(work, delay).unref();
  } else quiet.refresh();
}
