import { StridedError, type TypedArray } from '@strided/layout/internal';
import { type AliasRef, type AllocationRef, backend, type Space } from '../backend/index.js';
import { countWatched, makeRoom, unwatch, watch } from './collector.js';
import type { Holder } from './holders.js';
import { HOST, nameOfSpace } from './space.js';
import type { Resource, StreamLike } from './types.js';

/** What every owner of one allocation knows of where it came from. */
export interface Origin {
  /** The object that keeps external memory valid. */
  keepAlive?: object;
  /** `'host'` stands for `hostMemory`. */
  resource?: Resource | 'host';
  /** The stream as the user gave it. */
  stream?: StreamLike;
  /** The stream that was given to `close()`. */
  freeStream?: StreamLike | null;
}

/** What a storage has built on first use. */
export interface Cache {
  address?: bigint;
  /** All the bytes, for reading and writing single elements. */
  data?: DataView;
  /** Elements read or written so far without `data`. */
  slowAccesses?: number;
  /** The last range that was shown to the user. */
  alias?: { buffer: ArrayBuffer; offset: number };
  /** The external buffer under `data`, which ends with the storage. */
  dataAlias?: { buffer: ArrayBuffer; alias: AliasRef };
}

/**
 * One owner's hold on memory: a counted native reference, or a typed array. The owner and all that
 * borrow from it share the storage, so it is collected only when they all are.
 */
export class Storage implements Holder {
  /** `null` for JavaScript's memory. */
  declare readonly reference: AllocationRef | null;
  /** JavaScript's memory, until the storage is closed. */
  declare array: TypedArray | null;
  /** Where the bytes start within the allocation. */
  declare base: number;
  declare readonly size: number;
  declare readonly: boolean;
  declare closed: boolean;
  /** `null` until the driver has been asked. */
  declare knownSpace: Space | null;
  /** The object that was imported. */
  declare source: unknown;
  declare origin: Origin | null;
  declare cache: Cache | null;
  declare waitingAt: number;
  declare weight: number;

  /** Takes over `reference`, before which the caller has called `makeRoom()`. */
  constructor(
    reference: AllocationRef | null,
    array: TypedArray | null,
    size: number,
    space: Space | null,
  ) {
    this.reference = reference;
    this.array = array;
    this.base = 0;
    this.size = size;
    this.readonly = false;
    this.closed = false;
    this.knownSpace = space;
    this.source = null;
    this.origin = null;
    this.cache = null;
    this.waitingAt = -1;
    this.weight = size;
    if (reference !== null) watch(this);
  }

  /** Another library's slice keeps a block of unknown size. */
  get hidesWeight(): boolean {
    return this.origin?.resource === undefined;
  }

  register(): boolean {
    backend().allocations.watchOwner(this, this.reference as AllocationRef);
    return this.hidesWeight;
  }

  /** Notes that something else will hold the memory too, so that `close()` may not free it. */
  noteHolder(): void {
    this.weight = 0;
  }

  /** The same before making a capsule or a typed array, which the back end watches from the start. */
  noteWatchedHolder(): void {
    makeRoom();
    this.noteHolder();
    countWatched(this.hidesWeight);
  }

  /** Throws unless the memory is still there. Every access starts here. */
  check(): void {
    if (this.closed || (this.array !== null && this.array.byteLength < this.size)) {
      throw goneError(this);
    }
  }

  cached(): Cache {
    this.cache ??= {};
    return this.cache;
  }

  /** The address of the first byte. */
  get address(): bigint {
    this.check();
    const cache = this.cached();
    cache.address ??=
      this.reference === null
        ? backend().allocations.addressOfArray(this.array as TypedArray)
        : backend().allocations.addressOf(this.reference) + BigInt(this.base);
    return cache.address;
  }

  get space(): Space {
    if (this.knownSpace === null) {
      this.check();
      this.knownSpace = backend().allocations.spaceOf(this.reference as AllocationRef);
    }
    return this.knownSpace;
  }

  get deviceId(): number {
    return this.space.device;
  }

  get isHostAccessible(): boolean {
    return this.space.kind !== 'device';
  }

  get isDeviceAccessible(): boolean {
    return this.space.kind !== 'host';
  }

  /** Names the memory space for people, without asking the driver once closed. */
  get place(): string {
    return this.closed ? 'closed' : nameOfSpace(this.space);
  }

  /** Waits until the host may touch memory that a GPU can reach too. */
  prepareHostAccess(): void {
    this.check();
    if (this.isDeviceAccessible)
      backend().streams.prepareHostAccess(this.reference as AllocationRef);
  }

  /** A new hold on the same memory. */
  retain(): Storage {
    return this.retainRange(0, this.size);
  }

  /** A new hold on `size` bytes at `offset`, which the caller has checked. */
  retainRange(offset: number, size: number): Storage {
    if (this.reference !== null) makeRoom();
    this.check();
    let { array } = this;
    if (array !== null && size !== this.size) {
      array = new Uint8Array(array.buffer, array.byteOffset + offset, size);
    }
    const reference = this.reference === null ? null : backend().allocations.retain(this.reference);
    const storage = new Storage(reference, array, size, this.knownSpace);
    storage.base = array === null ? this.base + offset : 0;
    storage.readonly = this.readonly;
    storage.source = this.source;
    storage.origin = this.origin;
    // A part keeps the whole.
    if (size < this.size) this.noteHolder();
    return storage;
  }

  close(): void {
    if (this.closed) return;
    this.closed = true;
    const shown = this.cache?.dataAlias;
    this.array = this.source = this.cache = null;
    if (this.reference === null) return;
    unwatch(this);
    if (shown) backend().exchange.endAlias(shown.alias, shown.buffer);
    backend().allocations.release(this.reference);
    if (this.origin?.keepAlive) this.origin = { resource: this.origin.resource };
  }
}

/** A hold on a typed array's own window, of `size` bytes. */
export function storageOverArray(array: TypedArray, size: number): Storage {
  return new Storage(null, array, size, HOST);
}

/** Runs `use` on a new storage, and closes the storage if that throws. */
export function closeOnError<T>(storage: Storage, use: () => T): T {
  try {
    return use();
  } catch (error) {
    storage.close();
    throw error;
  }
}

function goneError({ array, size }: Storage): StridedError {
  if (array === null) {
    const message = `this memory (${size} bytes) is closed; retain() it to outlive its owner`;
    return new StridedError('ERR_CLOSED', message);
  }
  const buffer = array.buffer as ArrayBuffer;
  if (buffer.resizable && buffer.maxByteLength > 0) {
    return new StridedError(
      'ERR_BOUNDS',
      `the ArrayBuffer under these ${size} bytes has shrunk to ${buffer.byteLength}; view it again`,
    );
  }
  return new StridedError(
    'ERR_CLOSED',
    `the ArrayBuffer under these ${size} bytes is detached (it was transferred, or its WebAssembly ` +
      'memory grew); view the new buffer, or allocate with empty()',
  );
}
