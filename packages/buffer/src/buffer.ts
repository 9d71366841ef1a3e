import { describe, StridedError } from '@strided/layout/internal';
import { booleanOption, isObject, optionsOf } from './arguments.js';
import { copyBytes, fillBytes } from './bytes.js';
import { dlpackDeviceOf, exportCapsule } from './export.js';
import { adoptMemory, type HandleOptions } from './foreign.js';
import { storageOfBytes } from './js-memory.js';
import { bytesOf } from './region.js';
import { Storage } from './storage.js';
import { orderAfter, streamOf } from './stream.js';
import type {
  Bytes,
  Capsule,
  DLPackOptions,
  MemoryResource,
  StreamLike,
  StreamOptions,
} from './types.js';

/** The public face of a storage. Only an owner's `close()` closes it. */
export let bufferOver: (storage: Storage, isOwner: boolean) => MemoryBuffer;

/** The storage behind a buffer; throws for anything else. */
export let storageOf: (buffer: MemoryBuffer) => Storage;

function withStorage(other: MemoryBuffer | Bytes, use: (storage: Storage) => void): void {
  const isBuffer = other instanceof MemoryBuffer;
  const storage = isBuffer ? storageOf(other) : storageOfBytes(other);
  try {
    use(storage);
  } finally {
    if (!isBuffer) storage.close();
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

  /** Aliases JavaScript's memory: all of an `ArrayBuffer`, or a view's own window. */
  static from(bytes: Bytes, options?: { readonly?: boolean }): MemoryBuffer {
    const readonly = booleanOption('readonly', optionsOf(options).readonly);
    const storage = storageOfBytes(bytes);
    if (readonly) storage.readonly = true;
    storage.origin = { owner: bytes };
    return new MemoryBuffer(storage, true);
  }

  /**
   * Wraps an external allocation, on the caller's word. The driver is asked on first use where it
   * lives; with no driver it is host memory.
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
    return this.#storage.origin?.owner ?? null;
  }

  /** The resource that allocated the memory, if any. */
  get memoryResource(): MemoryResource | null {
    return this.#storage.origin?.memoryResource ?? null;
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

  /** Copies all of `src`, which must be of the same size, and returns this buffer. */
  copyFrom(src: MemoryBuffer | Bytes, options?: StreamOptions): this {
    withStorage(src, (storage) => copyBytes(this.#storage, storage, options));
    return this;
  }

  /** Copies all bytes to `dst`, which must be of the same size, and returns it. */
  copyTo<T extends MemoryBuffer | Bytes>(dst: T, options?: StreamOptions): T {
    withStorage(dst, (storage) => copyBytes(storage, this.#storage, options));
    return dst;
  }

  /** Repeats a byte, or bytes whose length divides the size, and returns this buffer. */
  fill(pattern: number | Bytes, options?: StreamOptions): this {
    fillBytes(this.#storage, pattern, options);
    return this;
  }

  /** Exports the bytes as a one-dimensional `uint8` tensor. */
  __dlpack__(options?: DLPackOptions): Capsule {
    return exportCapsule(bytesOf(this.#storage), options);
  }

  /** The DLPack device type and id. */
  __dlpack_device__(): [type: number, id: number] {
    return dlpackDeviceOf(this.#storage);
  }

  /** A new owner of the same memory. */
  retain(): MemoryBuffer {
    return new MemoryBuffer(this.#storage.retain(), true);
  }

  /**
   * Lets go of the memory, whose freeing will wait for the work now on `stream`. Closing twice, or
   * closing a view's borrowed buffer, does nothing.
   */
  close(options?: StreamOptions): void {
    const { stream } = optionsOf(options);
    const storage = this.#storage;
    if (!this.#isOwner || storage.closed) return;
    if (stream !== undefined && storage.handle !== 0) {
      orderAfter(storage, stream);
      // The resource's `deallocate` is given this stream.
      if (storage.origin?.memoryResource) storage.origin.freeStream = stream;
    }
    storage.close();
  }

  /** Closes the buffer at the end of a `using` block. */
  [Symbol.dispose](): void {
    this.close();
  }

  /** Such as `MemoryBuffer(1024 bytes, cpu)`. */
  toString(): string {
    const { size, place, readonly } = this.#storage;
    return `MemoryBuffer(${size} bytes, ${place}${readonly ? ', readonly' : ''})`;
  }

  /** @internal */
  [Symbol.for('nodejs.util.inspect.custom')](): string {
    return this.toString();
  }
}
