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
  DTypeOption,
  ElementValue,
  Order,
  RecordSpec,
  StridedLayout,
  ValueOf,
} from '@strided/layout';

/** Whatever `StridedMemoryView.from` takes. */
export type TensorLike =
  Tensor | Bytes | Capsule | DLPackProducer | CudaArrayInterfaceProducer | ArrayInterfaceProducer;

/** How to read bytes as an array. With no `layout` or `shape`, it has one axis over all of them. */
export interface Shaping<S extends DTypeLike = DTypeLike> {
  /** By default the typed array's own, and `uint8` for plain bytes. */
  dtype?: DTypeOption<S>;
  /** It excludes the shape, strides and offset. */
  layout?: StridedLayout;
  /** Without strides, one extent may be -1, for as many as the bytes allow. */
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
  /** How a float becomes an integer: towards zero by default, or to the nearest, with ties to even. */
  round?: 'truncate' | 'nearest';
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
  dtype?: DTypeOption<S>;
  /** By default the copy is in the source's memory space. */
  memoryResource?: MemoryResource | null;
}

/** The options of `toTypedArray`. */
export interface TypedArrayOptions<S extends DTypeLike = DTypeLike> {
  /** Casts the values to this dtype, if they have another. */
  dtype?: DTypeOption<S>;
  /** `true` always copies, `false` throws rather than copy, and left out copies only if it must. */
  copy?: boolean;
}

/** Arrays within arrays, one level for each axis. With no axes it is the element itself. */
export type NestedArray<T> = T | NestedArray<T>[];

/** Arrays within arrays, one level for each item of `Shape`. */
type NestedAs<T, Shape> = Shape extends readonly []
  ? T
  : Shape extends readonly [unknown, ...infer Rest]
    ? NestedAs<T, Rest>[]
    : NestedArray<T>;

/** What the compiler knows of a view once `expect` has checked its shape. */
export interface WithAxes<D extends string, Shape extends readonly unknown[]> {
  /** The extent of each axis. */
  readonly shape: { readonly [Axis in keyof Shape]: number };
  /**
   * All elements, as arrays that nest as deep as the view has axes.
   *
   * @throws `ERR_OUT_OF_MEMORY` if the arrays would fill half of the free heap.
   * @example
   * ```ts
   * const rows: number[][] = StridedMemoryView.fromArray([[1, 2]]).expect('float64', [null, 2]).toArray();
   * console.log(rows); // [ [ 1, 2 ] ]
   * ```
   */
  toArray(): NestedAs<ValueOf<D>, Shape>;
}

/** Elements in nested lists, as `fromArray` takes them. */
export type NestedValues = ElementValue | ArrayLike<number | bigint> | readonly NestedValues[];

/** Whatever `from` or `fromArray` takes. */
export type ArrayInput = TensorLike | NestedValues;

/** Where the result of `take`, `concat` or `stack` goes, and how its values change on the way. */
export interface Into<S extends DTypeLike = DTypeLike>
  extends Omit<ScaleOptions, 'axis'>,
    StreamOptions {
  /** An array to write to, of any real dtype, which is then the result. */
  out?: TensorLike;
  /** By default that of the inputs. */
  dtype?: DTypeOption<S>;
  /** The axis of the result that lists of `scale` and `bias` run along. */
  scaleAxis?: number;
  /** By default the result is in the inputs' memory space. */
  memoryResource?: MemoryResource | null;
}

/** The options of `take`. */
export interface TakeOptions<S extends DTypeLike = DTypeLike> extends Into<S> {
  /** The axis that the indices run along; 0 by default. */
  axis?: number;
}

/** The options of `concat`. */
export interface ConcatOptions<S extends DTypeLike = DTypeLike> extends Into<S> {
  /** The axis to join along; 0 by default. */
  axis?: number;
}

/** The options of `stack`. */
export interface StackOptions<S extends DTypeLike = DTypeLike> extends Into<S> {
  /** Where the new axis goes; 0 by default. */
  axis?: number;
  /** Lets the shapes differ: each axis grows to its largest extent, or to that of `out`. */
  pad?: {
    /** A value of the result, which is not scaled; 0 by default. */
    value?: ElementValue;
    /** Where the padding goes; `'end'` by default. */
    side?: 'start' | 'end';
  };
}

/** What `toJSON` gives. `fromJSON`, or `fromArray(data, dtype)`, reads it back. */
export interface ViewJson {
  dtype: string | RecordSpec;
  shape: number[];
  /** Nested arrays. 64-bit integers, NaN, the infinities and -0 are strings. */
  data: NestedValues;
}

/** Plain JSON that names an array in shared memory. Make one for each receiver. */
export interface IpcDescriptor {
  readonly version: 1;
  /** The segment, as Python's `SharedMemory` names it. */
  readonly name: string;
  readonly shape: readonly number[];
  /** NumPy's typestr. */
  readonly typestr: string;
  readonly stridesInBytes: readonly number[];
  /** Of element zero, from the start of the segment. */
  readonly byteOffset: number;
  /** What `typestr` cannot say, such as a record's fields or `bfloat16`. */
  readonly dtype?: string | RecordSpec;
  readonly readonly?: boolean;
}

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
