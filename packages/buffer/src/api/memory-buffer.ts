/** `MemoryBuffer`, with the resources that make one. Each names the other, so they share a file. */

import {
  booleanOption,
  checkedOptions,
  classOfOtherCopy,
  describe,
  isObject,
  markClass,
  optionNames,
  StridedError,
  sizeArgument,
} from '@strided/layout/internal';
import {
  type Bytes,
  type Capsule,
  type DLPackOptions,
  dlpackDeviceOf,
  exportCapsule,
  holdOffered,
  OFFER,
  type Offer,
  offerOf,
  storageOfBytes,
} from '../exchange/index.js';
import {
  adoptMemory,
  allocateHost,
  closeAfter,
  type ExternalOptions,
  OpenStorages,
  type Resource,
  Storage,
  type StreamLike,
  type StreamOptions,
  streamOf,
  streamOption,
} from '../memory/index.js';
import { bytesOf } from '../transfer/index.js';
import { copyBytes, fillBytes } from './bytes.js';

const FROM_OPTIONS = /* @__PURE__ */ optionNames<{ readonly?: boolean }>({ readonly: true });

/** Makes and frees buffers. Users can write their own, with {@link MemoryBuffer.fromHandle}. */
export interface MemoryResource extends Resource {
  /**
   * Allocates at least `size` bytes, which are not initialised. The buffer is a new owner.
   *
   * @throws `ERR_OUT_OF_MEMORY` if there is no room.
   * @example
   * ```ts
   * console.log(hostMemory.allocate(64).size); // 64
   * ```
   */
  allocate(size: number, options?: StreamOptions): MemoryBuffer;
}

/** How external memory is kept valid, and how it is freed. */
export interface HandleOptions extends ExternalOptions {
  /** Its `deallocate` is called as `release` would be. It excludes `owner` and `release`. */
  memoryResource?: MemoryResource | null;
}

/** The buffer over a storage. Only an owner's `close()` closes it. */
export let bufferOver: (storage: Storage, isOwner: boolean) => MemoryBuffer;

/** The storage behind a buffer; throws for anything else. */
export let storageOf: (buffer: MemoryBuffer) => Storage;

/** Whether `value` is a buffer of any installed copy. Of another's, use only what is public. */
export function isAnyBuffer(value: unknown): value is MemoryBuffer {
  return value instanceof MemoryBuffer || classOfOtherCopy(value) === 'MemoryBuffer';
}

function isOfOtherCopy(buffer: unknown): boolean {
  return !(buffer instanceof MemoryBuffer) && isAnyBuffer(buffer);
}

/** A new hold on the memory of any copy's buffer. */
export function retainStorageOf(buffer: MemoryBuffer): Storage {
  return isOfOtherCopy(buffer) ? holdOffered(buffer[OFFER]()) : storageOf(buffer).retain();
}

function withStorage(other: MemoryBuffer | Bytes, use: (storage: Storage) => void): void {
  if (other instanceof MemoryBuffer) {
    use(storageOf(other));
    return;
  }
  const storage = isAnyBuffer(other) ? retainStorageOf(other) : storageOfBytes(other);
  try {
    use(storage);
  } finally {
    storage.close();
  }
}

/**
 * A run of bytes on the host or on a GPU, which is freed when its last holder lets go.
 *
 * ```ts
 * using buffer = MemoryBuffer.from(new Float32Array(4));
 * buffer.fill(Float32Array.of(1.5));
 * ```
 */
export class MemoryBuffer implements Disposable {
  readonly #storage: Storage;
  readonly #isOwner: boolean;

  static {
    markClass(MemoryBuffer, 'MemoryBuffer');
    bufferOver = (storage, isOwner) => new MemoryBuffer(storage, isOwner);
    storageOf = (buffer) => {
      if (isObject(buffer) && #storage in buffer) return buffer.#storage;
      throw new StridedError('ERR_ARGUMENT', `expected a MemoryBuffer, got ${describe(buffer)}`);
    };
  }

  private constructor(storage: Storage, isOwner: boolean) {
    if (!(storage instanceof Storage)) {
      const message = 'make a MemoryBuffer with from(), fromHandle() or a memory resource';
      throw new StridedError('ERR_ARGUMENT', message);
    }
    this.#storage = storage;
    this.#isOwner = isOwner;
  }

  /**
   * Makes a buffer over JavaScript's own memory, without copying: all of an `ArrayBuffer`, or the
   * part that a typed array covers.
   *
   * @throws `ERR_ARGUMENT` for any other value.
   * @example
   * ```ts
   * console.log(MemoryBuffer.from(new Float32Array(3)).size); // 12
   * ```
   */
  static from(bytes: Bytes, options?: { readonly?: boolean }): MemoryBuffer {
    const readonly = booleanOption('readonly', checkedOptions(options, FROM_OPTIONS).readonly);
    const storage = storageOfBytes(bytes);
    if (readonly) storage.readonly = true;
    storage.origin = { keepAlive: bytes };
    return new MemoryBuffer(storage, true);
  }

  /**
   * Makes a buffer over memory that other code allocated. The address cannot be checked, and a
   * wrong one can crash the process. The CUDA driver, if there is one, is asked on first use where
   * the memory lives.
   *
   * @throws `ERR_ARGUMENT` for an address that is no bigint, or for options that exclude each
   * other.
   * @example
   * ```ts
   * const block = hostMemory.allocate(16);
   * MemoryBuffer.fromHandle(block.handle, 16, { release: () => block.close() }).close();
   * console.log(block.closed); // true
   * ```
   */
  static fromHandle(ptr: bigint, size: number, options?: HandleOptions): MemoryBuffer {
    return new MemoryBuffer(adoptMemory(ptr, size, options), true);
  }

  /** The address of the first byte. It keeps nothing alive. */
  get handle(): bigint {
    return this.#storage.address;
  }

  /** The number of bytes. */
  get size(): number {
    return this.#storage.size;
  }

  /** The object that is kept alive for the memory's sake, if any. */
  get owner(): object | null {
    return this.#storage.origin?.keepAlive ?? null;
  }

  /** The resource that allocated the memory, if any. */
  get memoryResource(): MemoryResource | null {
    const resource = this.#storage.origin?.resource ?? null;
    return resource === 'host' ? hostMemory : (resource as MemoryResource | null);
  }

  /** Whether writes are refused. */
  get readonly(): boolean {
    return this.#storage.readonly;
  }

  /** Whether this buffer, or the owner that it borrows from, has been closed. */
  get closed(): boolean {
    return this.#storage.closed;
  }

  /** The CUDA device that holds the memory; -1 for host and pinned memory. */
  get deviceId(): number {
    return this.#storage.deviceId;
  }

  /** Whether the CPU can address the memory. */
  get isHostAccessible(): boolean {
    return this.#storage.isHostAccessible;
  }

  /** Whether a GPU can address the memory. */
  get isDeviceAccessible(): boolean {
    return this.#storage.isDeviceAccessible;
  }

  /** The stream on which the data is ordered; `null` for plain host memory. */
  get stream(): StreamLike | null {
    return streamOf(this.#storage);
  }

  /**
   * Copies all of `src`, which must be of the same size, and returns this buffer.
   *
   * @throws `ERR_BOUNDS` if the sizes differ; `ERR_READONLY` if this buffer is read-only.
   * @example
   * ```ts
   * const bytes = new Uint8Array(2);
   * MemoryBuffer.from(bytes).copyFrom(Uint8Array.of(7, 8));
   * console.log(bytes); // Uint8Array(2) [ 7, 8 ]
   * ```
   */
  copyFrom(src: MemoryBuffer | Bytes, options?: StreamOptions): this {
    withStorage(src, (storage) => copyBytes(this.#storage, storage, options));
    return this;
  }

  /**
   * Copies all bytes to `dst`, which must be of the same size, and returns it.
   *
   * @throws `ERR_BOUNDS` if the sizes differ; `ERR_READONLY` if `dst` is read-only.
   * @example
   * ```ts
   * console.log(hostMemory.allocate(2).fill(7).copyTo(new Uint8Array(2))); // Uint8Array(2) [ 7, 7 ]
   * ```
   */
  copyTo<T extends MemoryBuffer | Bytes>(dst: T, options?: StreamOptions): T {
    withStorage(dst, (storage) => copyBytes(storage, this.#storage, options));
    return dst;
  }

  /**
   * Repeats a byte, or bytes whose length divides the size, and returns this buffer.
   *
   * @throws `ERR_ARGUMENT` for a pattern that does not fit; `ERR_READONLY` if this buffer is
   * read-only.
   * @example
   * ```ts
   * const bytes = new Uint8Array(4);
   * MemoryBuffer.from(bytes).fill(Uint8Array.of(1, 2));
   * console.log(bytes); // Uint8Array(4) [ 1, 2, 1, 2 ]
   * ```
   */
  fill(pattern: number | Bytes, options?: StreamOptions): this {
    fillBytes(this.#storage, pattern, options);
    return this;
  }

  /**
   * Exports the bytes as a one-dimensional `uint8` tensor.
   *
   * @throws `ERR_CLOSED` once the buffer is closed.
   * @example
   * ```ts
   * console.log(StridedMemoryView.from(hostMemory.allocate(4).__dlpack__()).shape); // [ 4 ]
   * ```
   */
  __dlpack__(options?: DLPackOptions): Capsule {
    return exportCapsule(bytesOf(this.#storage), options);
  }

  /**
   * Where the bytes live: DLPack's number for the kind of device, and the device's id.
   *
   * @throws `ERR_CLOSED` once the memory is closed.
   * @example
   * ```ts
   * console.log(hostMemory.allocate(4).__dlpack_device__()); // [ 1, 0 ]
   * ```
   */
  __dlpack_device__(): [type: number, id: number] {
    return dlpackDeviceOf(this.#storage);
  }

  /**
   * Makes another owner of the same memory, which stays open when this one is closed.
   *
   * @throws `ERR_CLOSED` once the buffer is closed.
   * @example
   * ```ts
   * const first = hostMemory.allocate(4);
   * const second = first.retain();
   * first.close();
   * console.log(second.closed); // false
   * ```
   */
  retain(): MemoryBuffer {
    return new MemoryBuffer(this.#storage.retain(), true);
  }

  /**
   * Lets go of the memory now, instead of leaving that to the garbage collector. Freeing waits for
   * the work that is on `stream`. Closing twice, or closing a view's `buffer`, does nothing.
   *
   * @throws `ERR_ARGUMENT` for a `stream` that is none.
   * @example
   * ```ts
   * const buffer = hostMemory.allocate(4);
   * buffer.close();
   * console.log(buffer.closed); // true
   * ```
   */
  close(options?: StreamOptions): void {
    const stream = streamOption(options);
    if (this.#isOwner) closeAfter(this.#storage, stream);
  }

  /**
   * Closes the buffer at the end of a `using` block. It never throws.
   *
   * @example
   * ```ts
   * using buffer = hostMemory.allocate(4);
   * console.log(buffer.closed); // false
   * ```
   */
  [Symbol.dispose](): void {
    this.close();
  }

  /**
   * The size, and where the memory lives. It never throws.
   *
   * @example
   * ```ts
   * console.log(`${hostMemory.allocate(1024)}`); // MemoryBuffer(1024 bytes, cpu)
   * ```
   */
  toString(): string {
    const { size, place, readonly } = this.#storage;
    return `MemoryBuffer(${size} bytes, ${place}${readonly ? ', readonly' : ''})`;
  }

  /** @internal */
  [OFFER](): Offer {
    return offerOf(this.#storage);
  }

  /** @internal */
  [Symbol.for('nodejs.util.inspect.custom')](): string {
    return this.toString();
  }
}

const openOnHost = /* @__PURE__ */ new OpenStorages();

/** Plain host memory, aligned to 64 bytes and not initialised. */
export const hostMemory: MemoryResource = Object.freeze({
  deviceId: -1,
  isHostAccessible: true,
  isDeviceAccessible: false,
  allocate(size: number, options?: StreamOptions): MemoryBuffer {
    streamOption(options);
    return bufferOver(openOnHost.add(allocateHost(sizeArgument(size), false)), true);
  },
  deallocate(ptr: bigint, size: number, options?: StreamOptions): void {
    streamOption(options);
    openOnHost.close(ptr, size);
  },
});
