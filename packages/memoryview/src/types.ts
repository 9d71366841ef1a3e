import type {
  Bytes,
  Capsule,
  DLPackProducer,
  MemoryResource,
  StreamOptions,
  Tensor,
} from '@strided/buffer';
import type { SharedMemory } from '@strided/buffer/internal/exchange';
import type { ArrayInterfaceProducer, CudaArrayInterfaceProducer } from '@strided/cai';
import type {
  Complex,
  DTypeLike,
  DTypeNameOfArray,
  Order,
  StridedLayout,
  ValueOf,
} from '@strided/layout';

/** Whatever `StridedMemoryView.from` takes. */
export type TensorLike =
  Tensor | Bytes | Capsule | DLPackProducer | CudaArrayInterfaceProducer | ArrayInterfaceProducer;

/** How to read bytes as an array. With no `layout` or `shape`, it has one axis over all of them. */
export interface Shaping<S extends DTypeLike = DTypeLike> {
  /** By default the typed array's own, and `uint8` for plain bytes. */
  dtype?: S;
  /** It excludes the shape, strides and offset. */
  layout?: StridedLayout;
  shape?: readonly number[];
  /** In elements; C order by default. */
  strides?: readonly number[] | null;
  stridesInBytes?: readonly number[] | null;
  /** Of element zero, in elements. */
  offset?: number;
  byteOffset?: number;
  readonly?: boolean;
}

/** Where and how to allocate. */
export interface AllocateOptions extends StreamOptions {
  /** `'C'` by default. */
  order?: Order;
  /** Plain host memory by default. */
  memoryResource?: MemoryResource | null;
}

/** `dst = src * scale + bias`, in the same pass as the copy. */
export interface ScaleOptions {
  /** A number, or one for each index of `axis`. */
  scale?: number | ArrayLike<number>;
  /** A number, or one for each index of `axis`. */
  bias?: number | ArrayLike<number>;
  /** An axis of the destination. */
  axis?: number;
}

/** How to copy into an existing array. */
export interface CopyOptions extends ScaleOptions, StreamOptions {
  /** Whether to wait for the GPU. By default host-device copies do, and device-to-device ones don't. */
  blocking?: boolean;
  /** Allows differing dtypes. */
  cast?: boolean;
}

/** How to copy into a new array. */
export interface CopyToNewOptions<S extends DTypeLike = DTypeLike>
  extends ScaleOptions,
    StreamOptions {
  /** `'C'` by default; `'K'` keeps the source's order of strides. */
  order?: Order | 'K';
  dtype?: S;
  /** By default the copy is in the source's memory space. */
  memoryResource?: MemoryResource | null;
}

/** Arrays within arrays, one level for each axis. With no axes it is the element itself. */
export type NestedArray<T> = T | NestedArray<T>[];

/** Plain data that `postMessage` can carry. It holds its memory until it is used or discarded. */
export interface ShareToken<D extends string = string> {
  readonly memory: SharedMemory;
  readonly shape: readonly number[];
  readonly stridesInBytes: readonly number[];
  readonly byteOffset: number;
  /** The dtype, as JSON. */
  readonly dtype: string;
  readonly dtypeName: D;
  readonly readonly: boolean;
}

/** What an element of the dtype named `D` can be set to: its own kind of value, or a plain number. */
export type Writable<D extends string> =
  ValueOf<D> | (ValueOf<D> extends bigint | boolean | Complex ? number : never);

/** The dtype name that viewing `A` gives; `string` when only the running program can tell. */
export type NameOfSource<A> = 0 extends 1 & A
  ? string
  : A extends DLPackProducer
    ? string
    : DTypeNameOfArray<A>;
