/**
 * A CUDA stream: a `Stream`, an object with `__cuda_stream__`, or a handle. 0 and 1 are the legacy
 * stream, 2 is the calling thread's own, and -1 means "do not order".
 */
export type StreamLike =
  | bigint
  | number
  | {
      /** The version of this protocol, which is 0, and the stream's handle. */
      __cuda_stream__(): readonly [version: number, handle: bigint | number];
    };

/** The stream on which to work. Plain host memory ignores it. */
export interface StreamOptions {
  stream?: StreamLike | null;
}

/** A `MemoryResource`, as far as it can be told without a `MemoryBuffer`. */
export interface Resource {
  allocate(size: number, options?: StreamOptions): unknown;
  /**
   * Frees what `allocate` returned. Strided calls it when the last holder lets go, so a program
   * seldom does.
   *
   * @throws `ERR_ARGUMENT`, from a built-in resource, for an address that it did not allocate.
   * @example
   * ```ts
   * const buffer = hostMemory.allocate(64);
   * hostMemory.deallocate(buffer.handle, 64);
   * console.log(buffer.closed); // true
   * ```
   */
  deallocate(ptr: bigint, size: number, options?: StreamOptions): void;
  /** The CUDA device of its memory; -1 for none. */
  readonly deviceId: number;
  readonly isHostAccessible: boolean;
  readonly isDeviceAccessible: boolean;
}
