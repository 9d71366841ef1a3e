import type { DType, StridedLayout } from '@strided/layout';
import type { MemoryBuffer } from './buffer.js';

/** Memory that JavaScript allocated. */
export type Bytes = ArrayBufferLike | ArrayBufferView;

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

/** Makes and frees buffers. Users can write their own, with {@link MemoryBuffer.fromHandle}. */
export interface MemoryResource {
  /** Returns a new owner of at least `size` bytes. */
  allocate(size: number, options?: StreamOptions): MemoryBuffer;
  /** Frees what `allocate` returned. It is called when the last holder lets go. */
  deallocate(ptr: bigint, size: number, options?: StreamOptions): void;
  /** The CUDA device of its memory; -1 for none. */
  readonly deviceId: number;
  readonly isHostAccessible: boolean;
  readonly isDeviceAccessible: boolean;
}

/** Memory, and how to read it as an array. A `StridedMemoryView` is one. */
export interface Tensor {
  readonly buffer: MemoryBuffer;
  readonly layout: StridedLayout;
  readonly dtype: DType;
  readonly readonly: boolean;
}

declare const capsuleBrand: unique symbol;

/** An opaque DLPack tensor. It is consumed once; dropped unconsumed, it calls the deleter. */
export interface Capsule {
  readonly [capsuleBrand]: true;
}

/** The arguments of `__dlpack__`. */
export interface DLPackOptions {
  /** The consumer's stream, which is made to wait. Left out, it is the legacy stream. */
  stream?: StreamLike | null;
  /** The newest DLPack version that the consumer reads. Left out, it gets the legacy struct. */
  maxVersion?: readonly [major: number, minor: number] | null;
  /** The device wanted: the tensor's own, or `[1, 0]` for the CPU. */
  dlDevice?: readonly [type: number, id: number] | null;
  /** `true` always copies, `false` never does, and left out copies only when it must. */
  copy?: boolean | null;
}

/** Any object that speaks DLPack. */
export interface DLPackProducer {
  /** Exports the tensor. */
  __dlpack__(options?: DLPackOptions): Capsule;
  /** Where the tensor lives, as DLPack numbers devices. */
  __dlpack_device__(): readonly [type: number, id: number];
}
