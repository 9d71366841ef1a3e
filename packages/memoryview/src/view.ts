import type {
  Bytes,
  Capsule,
  DLPackOptions,
  DLPackProducer,
  MemoryBuffer,
  StreamLike,
  StreamOptions,
} from '@strided/buffer';
import { bufferOver } from '@strided/buffer/internal/api';
import { dlpackDeviceOf, exportCapsule } from '@strided/buffer/internal/exchange';
import {
  closeOnError,
  handTo,
  orderAfter,
  Storage,
  streamArgument,
  streamOf,
  streamOption,
} from '@strided/buffer/internal/memory';
import { duplicateRegion, type Region, startJob } from '@strided/buffer/internal/transfer';
import {
  type ArrayInterface,
  type ArrayInterfaceProducer,
  type CudaArrayInterface,
  type CudaArrayInterfaceProducer,
  exportArrayInterface,
  exportCudaArrayInterface,
  type InterfaceDict,
} from '@strided/cai';
import {
  checkedOptions,
  type DType,
  type DTypeLike,
  type DTypeNameOf,
  type DTypeNameOfArray,
  type DTypeOption,
  dtype as dtypeOf,
  extentsOf,
  type FlattenOptions,
  type Index,
  markClass,
  refuseOptions,
  runLater,
  runNow,
  type Steps,
  StridedError,
  type StridedLayout,
  type TypedArrayOf,
  type ValueOf,
} from '@strided/layout/internal';
import { dtypeOfLists } from './batch/inputs.js';
import { isNested, Operation, type Prepare } from './batch/into.js';
import { prepareConcat, prepareStack } from './batch/join.js';
import { regionOfNested } from './batch/nested.js';
import { prepareTake } from './batch/take.js';
import { checkExpected, equalsNested, isEqual } from './compare.js';
import { allocate, copyInto, copyJob, copyToNew } from './copy.js';
import { fillElements, getElement, setElement, toNested } from './elements.js';
import { format, summaryOf } from './format.js';
import { describeForIpc, openDescribed } from './ipc.js';
import { jsonOf, regionOfJson } from './json.js';
import { COPY_OPTIONS, GATHER_OPTIONS, STACK_OPTIONS } from './options.js';
import { fieldOf, reinterpreted } from './shaping.js';
import { claim, discard, share } from './share.js';
import { type Protocol, regionOfBuffer, regionOfBytes, regionOfObject } from './sources.js';
import { borrow, toTypedArray } from './typed-array.js';
import type {
  AllocateOptions,
  ArrayInput,
  ConcatOptions,
  CopyOptions,
  CopyToNewOptions,
  Into,
  IpcDescriptor,
  NameOfSource,
  NestedArray,
  NestedValues,
  Shaping,
  ShareToken,
  StackOptions,
  TakeOptions,
  TensorLike,
  TypedArrayOptions,
  ViewJson,
  WithAxes,
  Writable,
} from './types.js';

const JSON_MAKER = Symbol('toJSON');

/** What iterating a view gives: views, or the elements of a view with one axis. */
// biome-ignore lint/suspicious/noExplicitAny: the number of axes is not known at compile time.
type Row = any;

/** The length that `expect` wants of an axis; `null` for any. */
type Extent = number | null;

/** The dtype name of the result of joining arrays of type `A`, unless the options name one. */
type NameOfInput<A> = A extends StridedMemoryView<infer D> ? D : NameOfSource<A>;

/**
 * An N-dimensional array over memory that anything may have allocated. It has a buffer of bytes, a
 * layout that says where each element lies, and a dtype, whose name is `D`.
 *
 * Static methods, copies and `retain` give an **owner**, which keeps the memory until it is closed or
 * garbage collected. A view that is derived from another, as by `sliced`, **borrows** from that owner,
 * and closes with it.
 *
 * Beside the errors that each method lists, one that needs the memory throws `ERR_CLOSED` once the view
 * is closed, and a wrong argument or an unknown option is `ERR_ARGUMENT`.
 */
export class StridedMemoryView<D extends string = string> implements Disposable {
  readonly #region: Region;
  readonly #isOwner: boolean;
  #buffer: MemoryBuffer | undefined;
  /** @internal Test frameworks compare the rows and the own properties, so this shows them the dtype. */
  declare readonly elementType: string;

  static {
    markClass(StridedMemoryView, 'StridedMemoryView');
  }

  private constructor(region: Region, isOwner: boolean) {
    if (!(region?.storage instanceof Storage)) {
      const message = 'make a StridedMemoryView with from(), fromTypedArray(), empty() or the like';
      throw new StridedError('ERR_ARGUMENT', message);
    }
    this.#region = region;
    this.#isOwner = isOwner;
    const { dtype } = region;
    this.elementType = dtype.fields === null ? dtype.name : dtype.toString();
    const shape = extentsOf(region.layout);
    if (shape.length === 0 || shape[0] === 0) this.#showContents();
  }

  /**
   * Test frameworks compare views by iterating them, and then by their own properties. Iteration tells
   * nothing of a view with no axes or no rows, so such a view has a property that does.
   */
  #showContents(): void {
    Object.defineProperty(this, 'contents', StridedMemoryView.#contents);
    if (this.ndim === 0) Object.defineProperty(this, Symbol.iterator, { value: undefined });
  }

  static readonly #contents: PropertyDescriptor = {
    enumerable: true,
    get(this: StridedMemoryView): object {
      return { shape: this.shape, value: this.size === 0 || this.closed ? null : this.get() };
    },
  };

  /** A Python proxy is a function, and is ruled out first because a brand check on one is slow. */
  static #isView(value: unknown): value is StridedMemoryView {
    return typeof value === 'object' && value !== null && #region in value;
  }

  static #import(source: unknown, protocol: Protocol, options?: StreamOptions): StridedMemoryView {
    const stream = streamOption(options);
    streamArgument(stream);
    if (protocol !== 'any' || !StridedMemoryView.#isView(source)) {
      return new StridedMemoryView(regionOfObject(source, protocol, stream), true);
    }
    const view = source.retain();
    const { storage } = view.#region;
    storage.source = source;
    closeOnError(storage, () => handTo(storage, stream));
    return view;
  }

  /** Runs `use` on the region of `other`, which is imported for that long unless it is a view. */
  static #using<T>(
    other: unknown,
    options: CopyOptions | undefined,
    use: (region: Region) => T,
  ): T {
    if (StridedMemoryView.#isView(other)) return use(other.#region);
    const region = StridedMemoryView.#import(
      other,
      'any',
      options && { stream: options.stream },
    ).#region;
    try {
      return use(region);
    } finally {
      region.storage.close();
    }
  }

  static #regionOfView(value: unknown): Region | undefined {
    return StridedMemoryView.#isView(value) ? value.#region : undefined;
  }

  /** Runs an operation whose result is a new owner, or else `out`. */
  static *#into(into: Into, prepare: Prepare): Steps<unknown> {
    const { out } = into;
    const made = yield* new Operation(StridedMemoryView.#regionOfView, into).steps(into, prepare);
    return made === undefined ? out : new StridedMemoryView(made, true);
  }

  /**
   * Views any array without copying it: a typed array, a NumPy array, a PyTorch tensor, or whatever
   * else speaks DLPack or an array interface. A write through the view changes the original.
   *
   * @throws `ERR_PROTOCOL` for an object that is no such array; `ERR_ARGUMENT` for a primitive.
   * @example
   * ```ts
   * const data = Float32Array.of(1, 2);
   * StridedMemoryView.from(data).set([0], 9);
   * console.log(data[0]); // 9
   * ```
   */
  static from<E extends string>(
    obj: StridedMemoryView<E>,
    options?: StreamOptions,
  ): StridedMemoryView<E>;
  static from<A extends TensorLike>(
    obj: A,
    options?: StreamOptions,
  ): StridedMemoryView<NameOfSource<A>>;
  static from(obj: TensorLike, options?: StreamOptions): StridedMemoryView {
    return StridedMemoryView.#import(obj, 'any', options);
  }

  /**
   * {@link from}, by DLPack alone. A capsule is consumed.
   *
   * @throws `ERR_PROTOCOL` for a value that has no `__dlpack__`, or a capsule that was consumed
   * already.
   * @example
   * ```ts
   * console.log(StridedMemoryView.fromDLPack(toCapsule(Int8Array.of(1, 2))).toArray()); // [ 1, 2 ]
   * ```
   */
  static fromDLPack(obj: DLPackProducer | Capsule, options?: StreamOptions): StridedMemoryView {
    return StridedMemoryView.#import(obj, 'dlpack', options);
  }

  /**
   * {@link from}, by an object's `__cuda_array_interface__` alone.
   *
   * @throws `ERR_PROTOCOL` if the interface is missing or malformed.
   * @example
   * ```ts
   * const theirs = StridedMemoryView.zeros([2], 'int8', { memoryResource: new Device(0).memoryResource });
   * console.log(StridedMemoryView.fromCudaArrayInterface(theirs).deviceId); // 0
   * ```
   */
  static fromCudaArrayInterface(
    obj: CudaArrayInterfaceProducer | InterfaceDict,
    options?: StreamOptions,
  ): StridedMemoryView {
    return StridedMemoryView.#import(obj, 'cuda', options);
  }

  /**
   * {@link from}, by an object's `__array_interface__` alone.
   *
   * @throws `ERR_PROTOCOL` if the interface is missing or malformed.
   * @example
   * ```ts
   * const dict = { shape: [2], typestr: '|u1', data: Uint8Array.of(1, 2), version: 3 };
   * console.log(StridedMemoryView.fromArrayInterface({ __array_interface__: dict }).toArray()); // [ 1, 2 ]
   * ```
   */
  static fromArrayInterface(obj: ArrayInterfaceProducer | InterfaceDict): StridedMemoryView;
  static fromArrayInterface(
    obj: ArrayInterfaceProducer | InterfaceDict,
    extra?: unknown,
  ): StridedMemoryView {
    refuseOptions(extra);
    return StridedMemoryView.#import(obj, 'array');
  }

  /**
   * Views a typed array, a `DataView` or an `ArrayBuffer` without copying it, in the shape and
   * dtype that you give.
   *
   * @throws `ERR_BOUNDS` if the shape needs more bytes than there are.
   * @example
   * ```ts
   * const view = StridedMemoryView.fromTypedArray(Int16Array.of(1, 2, 3, 4), { shape: [2, 2] });
   * console.log(view.toArray()); // [ [ 1, 2 ], [ 3, 4 ] ]
   * ```
   */
  static fromTypedArray<A extends Bytes, const S extends DTypeLike = DTypeNameOfArray<A>>(
    array: A,
    options?: Shaping<S>,
  ): StridedMemoryView<DTypeNameOf<S>> {
    return new StridedMemoryView(regionOfBytes(array, options), true);
  }

  /**
   * Views a `MemoryBuffer`, in the shape and dtype that you give. The view keeps the memory, even
   * if the buffer is closed.
   *
   * @throws `ERR_BOUNDS` if the shape needs more bytes than there are.
   * @example
   * ```ts
   * console.log(StridedMemoryView.fromBuffer(hostMemory.allocate(16), { dtype: 'int32' }).shape); // [ 4 ]
   * ```
   */
  static fromBuffer<const S extends DTypeLike = string>(
    buffer: MemoryBuffer,
    options?: Shaping<S>,
  ): StridedMemoryView<DTypeNameOf<S>> {
    return new StridedMemoryView(regionOfBuffer(buffer, options), true);
  }

  /**
   * Allocates an array whose elements are whatever the memory held. Use it where you will write
   * them all.
   *
   * @throws `ERR_OUT_OF_MEMORY` if there is no room; `ERR_DTYPE` for an unknown dtype.
   * @example
   * ```ts
   * console.log(StridedMemoryView.empty([2], 'int32').fill(7).toArray()); // [ 7, 7 ]
   * ```
   */
  static empty<const S extends DTypeLike>(
    shape: readonly number[],
    dtype: DTypeOption<S>,
    options?: AllocateOptions,
  ): StridedMemoryView<DTypeNameOf<S>> {
    return new StridedMemoryView(allocate(shape, dtype, false, options), true);
  }

  /**
   * Allocates an array whose bytes are all zero.
   *
   * @throws `ERR_OUT_OF_MEMORY` if there is no room; `ERR_DTYPE` for an unknown dtype.
   * @example
   * ```ts
   * console.log(StridedMemoryView.zeros([1, 2], 'float32').toArray()); // [ [ 0, 0 ] ]
   * ```
   */
  static zeros<const S extends DTypeLike>(
    shape: readonly number[],
    dtype: DTypeOption<S>,
    options?: AllocateOptions,
  ): StridedMemoryView<DTypeNameOf<S>> {
    return new StridedMemoryView(allocate(shape, dtype, true, options), true);
  }

  /**
   * Copies nested lists into a new array. The dtype is by default `float64`, or `int64` for
   * bigints, `bool` for booleans and text for strings.
   *
   * @throws `ERR_LAYOUT` for lists of unequal lengths; `ERR_OVERFLOW` or `ERR_ARGUMENT` for a value
   * that does not fit the dtype.
   * @example
   * ```ts
   * console.log(StridedMemoryView.fromArray([[1, 2], [3, 4]], 'uint8').shape); // [ 2, 2 ]
   * ```
   */
  static fromArray<const S extends DTypeLike = string>(
    values: NestedValues,
    dtype?: DTypeOption<S>,
  ): StridedMemoryView<DTypeNameOf<S>>;
  static fromArray(values: NestedValues, dtype?: DTypeLike, extra?: unknown): StridedMemoryView {
    refuseOptions(extra);
    const type = dtype === undefined ? dtypeOfLists([values]) : dtypeOf(dtype);
    return new StridedMemoryView(duplicateRegion(regionOfNested(values, type)), true);
  }

  /**
   * A new array from what {@link toJSON} gave. Unlike `fromArray`, it keeps any shape that has no
   * elements.
   *
   * @throws `ERR_LAYOUT` if the data does not have the shape; otherwise as {@link fromArray} does.
   * @example
   * ```ts
   * const text = JSON.stringify(StridedMemoryView.fromArray([1, Number.NaN]));
   * console.log(StridedMemoryView.fromJSON(JSON.parse(text)).toArray()); // [ 1, NaN ]
   * ```
   */
  static fromJSON(json: ViewJson): StridedMemoryView {
    return new StridedMemoryView(duplicateRegion(regionOfJson(json)), true);
  }

  /**
   * Joins arrays end to end along one of their axes, the first by default, as `np.concatenate`
   * does.
   *
   * @throws `ERR_LAYOUT` if their other axes differ; `ERR_DTYPE` if their dtypes do, and you name
   * none.
   * @example
   * ```ts
   * console.log(StridedMemoryView.concat([Int8Array.of(1, 2), Int8Array.of(3)]).toArray()); // [ 1, 2, 3 ]
   * ```
   */
  static concat<O extends TensorLike>(
    arrays: readonly ArrayInput[],
    options: ConcatOptions & { out: O },
  ): O;
  static concat<A extends ArrayInput, const S extends DTypeLike = NameOfInput<A>>(
    arrays: readonly A[],
    options?: ConcatOptions<S>,
  ): StridedMemoryView<DTypeNameOf<S>>;
  static concat(arrays: readonly ArrayInput[], options?: ConcatOptions): unknown {
    const given = checkedOptions(options, GATHER_OPTIONS);
    return runNow(
      StridedMemoryView.#into(given, (operation) => prepareConcat(operation, arrays, given.axis)),
    );
  }

  /**
   * {@link concat} on another thread.
   *
   * @throws Rejects as {@link concat} throws.
   * @example
   * ```ts
   * console.log((await StridedMemoryView.concatAsync([[1, 2], [3]])).toArray()); // [ 1, 2, 3 ]
   * ```
   */
  static concatAsync<O extends TensorLike>(
    arrays: readonly ArrayInput[],
    options: ConcatOptions & { out: O },
  ): Promise<O>;
  static concatAsync<A extends ArrayInput, const S extends DTypeLike = NameOfInput<A>>(
    arrays: readonly A[],
    options?: ConcatOptions<S>,
  ): Promise<StridedMemoryView<DTypeNameOf<S>>>;
  static async concatAsync(
    arrays: readonly ArrayInput[],
    options?: ConcatOptions,
  ): Promise<unknown> {
    const given = checkedOptions(options, GATHER_OPTIONS);
    return runLater(
      StridedMemoryView.#into(given, (operation) => prepareConcat(operation, arrays, given.axis)),
    );
  }

  /**
   * Joins arrays along a new axis, the first by default, as `np.stack` does. With `pad`, their
   * shapes may differ.
   *
   * @throws `ERR_LAYOUT` if their shapes differ, without `pad`; `ERR_DTYPE` if their dtypes do, and
   * you name none.
   * @example
   * ```ts
   * const ids = StridedMemoryView.stack([[101, 7, 102], [101, 102]], { dtype: 'int32', pad: { value: 0 } });
   * console.log(ids.toArray()); // [ [ 101, 7, 102 ], [ 101, 102, 0 ] ]
   * ```
   */
  static stack<O extends TensorLike>(
    arrays: readonly ArrayInput[],
    options: StackOptions & { out: O },
  ): O;
  static stack<A extends ArrayInput, const S extends DTypeLike = NameOfInput<A>>(
    arrays: readonly A[],
    options?: StackOptions<S>,
  ): StridedMemoryView<DTypeNameOf<S>>;
  static stack(arrays: readonly ArrayInput[], options?: StackOptions): unknown {
    const given = checkedOptions(options, STACK_OPTIONS);
    return runNow(
      StridedMemoryView.#into(given, (operation) =>
        prepareStack(operation, arrays, given.axis, given.pad),
      ),
    );
  }

  /**
   * {@link stack} on another thread.
   *
   * @throws Rejects as {@link stack} throws.
   * @example
   * ```ts
   * console.log((await StridedMemoryView.stackAsync([[1, 2], [3, 4]])).shape); // [ 2, 2 ]
   * ```
   */
  static stackAsync<O extends TensorLike>(
    arrays: readonly ArrayInput[],
    options: StackOptions & { out: O },
  ): Promise<O>;
  static stackAsync<A extends ArrayInput, const S extends DTypeLike = NameOfInput<A>>(
    arrays: readonly A[],
    options?: StackOptions<S>,
  ): Promise<StridedMemoryView<DTypeNameOf<S>>>;
  static async stackAsync(arrays: readonly ArrayInput[], options?: StackOptions): Promise<unknown> {
    const given = checkedOptions(options, STACK_OPTIONS);
    return runLater(
      StridedMemoryView.#into(given, (operation) =>
        prepareStack(operation, arrays, given.axis, given.pad),
      ),
    );
  }

  /**
   * Opens an array that another process has in shared memory. It outlives that process.
   *
   * @throws `ERR_CLOSED` if that process has closed the array or ended.
   * @example
   * ```ts
   * const theirs = StridedMemoryView.zeros([2], 'int8', { memoryResource: new SharedMemoryResource() });
   * StridedMemoryView.fromIpcDescriptor(theirs.ipcDescriptor()).fill(7);
   * console.log(theirs.toArray()); // [ 7, 7 ]
   * ```
   */
  static fromIpcDescriptor(descriptor: IpcDescriptor): StridedMemoryView;
  static fromIpcDescriptor(descriptor: IpcDescriptor, extra?: unknown): StridedMemoryView {
    refuseOptions(extra);
    return new StridedMemoryView(openDescribed(descriptor), true);
  }

  /**
   * Views the array for which {@link share} made a token, on any thread of this process. That uses
   * the token up.
   *
   * @throws `ERR_CLOSED` for a token that was used or discarded.
   * @example
   * ```ts
   * const token = StridedMemoryView.zeros([2], 'int8').share();
   * console.log(StridedMemoryView.fromShared(token).shape); // [ 2 ]
   * ```
   */
  static fromShared<E extends string = string>(token: ShareToken<E>): StridedMemoryView<E>;
  static fromShared<E extends string = string>(
    token: ShareToken<E>,
    extra?: unknown,
  ): StridedMemoryView<E> {
    refuseOptions(extra);
    return new StridedMemoryView(claim(token), true);
  }

  /**
   * Lets go of a token that will not be used. On a used token this does nothing.
   *
   * @throws `ERR_ARGUMENT` for a value that is no token.
   * @example
   * ```ts
   * const view = StridedMemoryView.zeros([2], 'int8');
   * StridedMemoryView.discardShared(view.share());
   * console.log(view.closed); // false
   * ```
   */
  static discardShared(token: ShareToken): void {
    discard(token);
  }

  /** The address of element zero. It keeps nothing alive. */
  get ptr(): bigint {
    return this.#region.storage.address + BigInt(this.layout.sliceOffsetInBytes);
  }
  /** The extent of each axis. */
  get shape(): readonly number[] {
    return this.#region.layout.shape;
  }
  /** The stride of each axis, in elements. */
  get strides(): readonly number[] {
    return this.#region.layout.strides;
  }
  /** The number of axes. */
  get ndim(): number {
    return this.#region.layout.ndim;
  }
  /** The number of elements. */
  get size(): number {
    return this.#region.layout.volume;
  }
  /** The bytes in one element. */
  get itemsize(): number {
    return this.#region.dtype.itemsize;
  }
  /** The type of the elements. */
  get dtype(): DType<D> {
    return this.#region.dtype as DType<D>;
  }
  /** Where the elements lie within {@link buffer}. */
  get layout(): StridedLayout {
    return this.#region.layout;
  }
  /** The memory, borrowed: closing it does nothing. */
  get buffer(): MemoryBuffer {
    this.#buffer ??= bufferOver(this.#region.storage, false);
    return this.#buffer;
  }
  /** Whether writes are refused. */
  get readonly(): boolean {
    return this.#region.readonly;
  }
  /** The object that was imported; `null` for a new allocation, and once closed. */
  get exportingObj(): unknown {
    return this.#region.storage.source;
  }
  /** Whether {@link close} lets go of the memory. */
  get isOwner(): boolean {
    return this.#isOwner;
  }
  /** Whether this view, or the owner that it borrows from, has been closed. */
  get closed(): boolean {
    return this.#region.storage.closed;
  }
  /** The CUDA device that holds the memory; -1 for host and pinned memory. */
  get deviceId(): number {
    return this.#region.storage.deviceId;
  }
  /** Whether the CPU can address the memory. */
  get isHostAccessible(): boolean {
    return this.#region.storage.isHostAccessible;
  }
  /** Whether a GPU can address the memory. */
  get isDeviceAccessible(): boolean {
    return this.#region.storage.isDeviceAccessible;
  }
  /** The stream on which the data is ordered; `null` for plain host memory. */
  get stream(): StreamLike | null {
    return streamOf(this.#region.storage);
  }

  /** A layout derived from this view's own addresses no new bytes, so it needs no bounds check. */
  #derive(layout: StridedLayout, readonly = this.#region.readonly): StridedMemoryView<D> {
    const { storage, dtype } = this.#region;
    storage.check();
    return new StridedMemoryView({ storage, layout, dtype, readonly }, false);
  }

  /**
   * Reads the same bytes with another layout or dtype, without converting them. A dtype of another
   * size changes the length of the last axis. To convert the values, use {@link copy}.
   *
   * @throws `ERR_LAYOUT` if the last axis cannot be regrouped; `ERR_BOUNDS` for a layout that
   * leaves the buffer.
   * @example
   * ```ts
   * console.log(StridedMemoryView.from(Uint16Array.of(258)).view({ dtype: 'uint8' }).toArray()); // [ 2, 1 ]
   * ```
   */
  view<const S extends DTypeLike = DType<D>>(options?: {
    layout?: StridedLayout;
    dtype?: DTypeOption<S>;
  }): StridedMemoryView<DTypeNameOf<S>> {
    return new StridedMemoryView(reinterpreted(this.#region, options), false);
  }

  /**
   * Picks positions and ranges as NumPy does, without copying. An index is a number, a `slice()`,
   * `null` for a new axis, or a string in Python's syntax.
   *
   * @throws `ERR_BOUNDS` for a position out of range, or too many indices; `ERR_ARGUMENT` for a
   * malformed string.
   * @example
   * ```ts
   * console.log(StridedMemoryView.fromArray([[1, 2, 3], [4, 5, 6]]).sliced('1, ::-1').toArray()); // [ 6, 5, 4 ]
   * ```
   */
  sliced(...indices: Index[]): StridedMemoryView<D> {
    return this.#derive(this.layout.sliced(...indices));
  }
  /**
   * The same elements in another shape, without copying. One length may be -1, for whatever is
   * left.
   *
   * @throws `ERR_LAYOUT` if the number of elements differs, or if it would take a copy; call
   * {@link contiguous} first.
   * @example
   * ```ts
   * console.log(StridedMemoryView.fromArray([1, 2, 3, 4]).reshaped([2, -1]).toArray()); // [ [ 1, 2 ], [ 3, 4 ] ]
   * ```
   */
  reshaped(shape: readonly number[]): StridedMemoryView<D>;
  reshaped(shape: readonly number[], extra?: unknown): StridedMemoryView<D> {
    refuseOptions(extra);
    return this.#derive(this.layout.reshaped(shape));
  }
  /**
   * Reorders the axes, without copying: axis `i` of the result is `axes[i]` of this view.
   *
   * @throws `ERR_LAYOUT` unless each axis is named once; `ERR_BOUNDS` for an axis that is out of
   * range.
   * @example
   * ```ts
   * console.log(StridedMemoryView.zeros([480, 640, 3], 'uint8').permuted([2, 0, 1]).shape); // [ 3, 480, 640 ]
   * ```
   */
  permuted(axes: readonly number[]): StridedMemoryView<D> {
    return this.#derive(this.layout.permuted(axes));
  }
  /**
   * Repeats elements to fill `shape`, by NumPy's rules and without copying. The result is
   * read-only.
   *
   * @throws `ERR_LAYOUT` if the shapes do not broadcast.
   * @example
   * ```ts
   * console.log(StridedMemoryView.fromArray([1, 2]).broadcastTo([2, 2]).toArray()); // [ [ 1, 2 ], [ 1, 2 ] ]
   * ```
   */
  broadcastTo(shape: readonly number[]): StridedMemoryView<D> {
    return this.#derive(this.layout.broadcastTo(shape), true);
  }
  /**
   * Drops the given axes of length 1, or all of them, without copying.
   *
   * @throws `ERR_LAYOUT` if a given axis has another length.
   * @example
   * ```ts
   * console.log(StridedMemoryView.zeros([1, 3], 'uint8').squeezed().shape); // [ 3 ]
   * ```
   */
  squeezed(axes?: number | readonly number[]): StridedMemoryView<D> {
    return this.#derive(this.layout.squeezed(axes));
  }
  /**
   * Adds axes of length 1 at the given positions of the result, without copying.
   *
   * @throws `ERR_BOUNDS` for a position that the result lacks.
   * @example
   * ```ts
   * console.log(StridedMemoryView.zeros([3], 'uint8').unsqueezed(0).shape); // [ 1, 3 ]
   * ```
   */
  unsqueezed(axes: number | readonly number[]): StridedMemoryView<D> {
    return this.#derive(this.layout.unsqueezed(axes));
  }
  /**
   * Merges the neighbouring axes that can merge without a copy, and leaves the others. For one axis
   * whatever the strides, use `contiguous().reshaped([-1])`.
   *
   * @throws `ERR_BOUNDS` for an axis out of range.
   * @example
   * ```ts
   * console.log(StridedMemoryView.zeros([2, 3, 4], 'uint8').flattened({ startAxis: 1 }).shape); // [ 2, 12 ]
   * ```
   */
  flattened(options?: FlattenOptions): StridedMemoryView<D> {
    return this.#derive(this.layout.flattened(options));
  }
  /**
   * Views one field of every record, without copying.
   *
   * @throws `ERR_DTYPE` unless the elements are records that have this field.
   * @example
   * ```ts
   * const records = StridedMemoryView.fromArray([{ id: 7, age: 30 }], [['id', 'int32'], ['age', 'int8']]);
   * console.log(records.field('age').toArray()); // [ 30 ]
   * ```
   */
  field(name: string): StridedMemoryView {
    return new StridedMemoryView(fieldOf(this.#region, name), false);
  }

  /**
   * Reads one element, given an index for each axis. Negative indices count from the end.
   *
   * @throws `ERR_BOUNDS` for an index out of range, or the wrong number of them.
   * @example
   * ```ts
   * console.log(StridedMemoryView.fromArray([[1, 2], [3, 4]]).get(1, -1)); // 4
   * ```
   */
  get(...index: number[]): ValueOf<D> {
    return getElement(this.#region, index) as ValueOf<D>;
  }
  /**
   * Writes one element, given an index for each axis.
   *
   * @throws `ERR_BOUNDS` for an index out of range; `ERR_OVERFLOW` or `ERR_ARGUMENT` for a value
   * that does not fit; `ERR_READONLY`.
   * @example
   * ```ts
   * const view = StridedMemoryView.zeros([1, 2], 'uint8');
   * view.set([0, 1], 255);
   * console.log(view.toArray()); // [ [ 0, 255 ] ]
   * ```
   */
  set(index: readonly number[], value: Writable<D>): void {
    setElement(this.#region, index, value);
  }
  /**
   * Writes `value` to every element, and returns this view.
   *
   * @throws `ERR_OVERFLOW` or `ERR_ARGUMENT` for a value that does not fit; `ERR_READONLY`.
   * @example
   * ```ts
   * const view = StridedMemoryView.zeros([4], 'int8');
   * view.sliced('::2').fill(1);
   * console.log(view.toArray()); // [ 1, 0, 1, 0 ]
   * ```
   */
  fill(value: Writable<D>): this;
  fill(value: Writable<D>, extra?: unknown): this {
    refuseOptions(extra);
    fillElements(this.#region, value);
    return this;
  }
  /**
   * Copies all elements into nested arrays; with no axes, it gives the element itself. For many
   * elements, {@link toTypedArray} is far quicker.
   *
   * @throws `ERR_OUT_OF_MEMORY` if the arrays would fill half of the free heap.
   * @example
   * ```ts
   * console.log(StridedMemoryView.zeros([2, 1], 'int64').toArray()); // [ [ 0n ], [ 0n ] ]
   * ```
   */
  toArray(): NestedArray<ValueOf<D>>;
  toArray(extra?: unknown): NestedArray<ValueOf<D>> {
    refuseOptions(extra);
    return toNested(this.#region) as NestedArray<ValueOf<D>>;
  }

  /**
   * The dtype, the shape and {@link toArray}'s values, with strings for 64-bit integers, NaN, the
   * infinities and -0.
   *
   * @throws As {@link toArray} does.
   * @example
   * ```ts
   * console.log(JSON.stringify(StridedMemoryView.fromArray([1], 'int8'))); // {"dtype":"int8","shape":[1],"data":[1]}
   * ```
   */
  toJSON(): ViewJson {
    return this[JSON_MAKER]();
  }
  /** @internal Jest prints a clone, which has no private fields but has the values of getters. */
  get [JSON_MAKER](): () => ViewJson {
    return () => jsonOf(this.#region);
  }
  /** @internal The only getter that Jest need call. Others may throw, as `strides` does for a packed field. */
  get [Symbol.for('@jest/serializableProperties')](): symbol[] {
    return [JSON_MAKER];
  }
  /** @internal Vitest prints a clone too, unless an object has a tag. */
  get [Symbol.toStringTag](): string {
    return 'StridedMemoryView';
  }
  /**
   * Goes along the first axis. It gives borrowed views, or the elements if there is only that axis.
   *
   * @throws `ERR_CLOSED` once the view is closed.
   * @example
   * ```ts
   * console.log([...StridedMemoryView.fromArray([[1, 2], [3, 4]])].map((row) => row.get(0))); // [ 1, 3 ]
   * ```
   */
  *[Symbol.iterator](): Generator<Row, void> {
    for (let at = 0; at < this.shape[0]; at++)
      yield this.ndim === 1 ? this.get(at) : this.sliced(at);
  }

  /**
   * Whether `other` has the same shape, dtype and values. NaN equals NaN. Lists are read as this
   * dtype.
   *
   * @throws `ERR_PROTOCOL` if `other` is no array or list.
   * @example
   * ```ts
   * console.log(StridedMemoryView.zeros([2], 'int8').equals([0, 0])); // true
   * ```
   */
  equals(other: ArrayInput): boolean;
  equals(other: ArrayInput, extra?: unknown): boolean {
    refuseOptions(extra);
    if (isNested(other)) return equalsNested(this.#region, other);
    return StridedMemoryView.#using(other, undefined, (region) => isEqual(this.#region, region));
  }

  /**
   * Checks the dtype and the shape, and returns this view with those as its type. `null` in the
   * shape allows any length.
   *
   * @throws `ERR_DTYPE` for another dtype; `ERR_LAYOUT` for another shape.
   * @example
   * ```ts
   * const loaded: StridedMemoryView = StridedMemoryView.fromArray([[0.5, 2]], 'float32');
   * const rows: number[][] = loaded.expect('float32', [null, 2]).toArray();
   * console.log(rows); // [ [ 0.5, 2 ] ]
   * ```
   */
  expect<
    const S extends DTypeLike,
    const Shape extends readonly [] | readonly [Extent, ...Extent[]],
  >(
    dtype: DTypeOption<S>,
    shape: Shape,
  ): WithAxes<DTypeNameOf<S>, Shape> & StridedMemoryView<DTypeNameOf<S>>;
  expect<const S extends DTypeLike>(
    dtype: DTypeOption<S>,
    shape?: readonly Extent[],
  ): StridedMemoryView<DTypeNameOf<S>>;
  expect(dtype: DTypeLike, shape?: readonly Extent[]): unknown {
    checkExpected(this.#region, dtype, shape);
    return this;
  }

  /**
   * The elements as one flat typed array, row by row. It shares the view's memory where that is
   * contiguous, writable and on the CPU, and is otherwise a copy. It stays valid after the view is
   * closed.
   *
   * @throws `ERR_DTYPE` for a dtype that has no typed array, such as `bfloat16`, unless you give
   * `dtype`. With `copy: false`, also an error that says why a copy is needed.
   * @example
   * ```ts
   * const halves = StridedMemoryView.fromArray([1.5, -2], 'bfloat16');
   * console.log(halves.toTypedArray({ dtype: 'float32' })); // Float32Array(2) [ 1.5, -2 ]
   * ```
   */
  toTypedArray<const S extends DTypeLike = DType<D>>(
    options?: TypedArrayOptions<S>,
  ): TypedArrayOf<DTypeNameOf<S>> {
    return toTypedArray(this.#region, options) as never;
  }

  /**
   * Lends `use` a typed array over the view's memory, which is emptied when `use` returns. So,
   * unlike {@link toTypedArray}, it does not keep {@link close} from freeing at once.
   *
   * @throws `ERR_LAYOUT` or `ERR_DEVICE` if it would take a copy; `ERR_READONLY` for read-only
   * memory, unless `copy: false` promises not to write.
   * @example
   * ```ts
   * const view = StridedMemoryView.fromArray([1, 2, 3], 'int32');
   * console.log(view.borrow((array) => array.reduce((sum, value) => sum + value))); // 6
   * ```
   */
  borrow<T>(use: (array: TypedArrayOf<D>) => T, options?: { copy?: false }): T {
    return borrow(this.#region, use as () => T, options);
  }

  /**
   * Copies `src` into this view, and returns this view. `src` is repeated to fill the shape, as in
   * `np.copyto`. The two may overlap.
   *
   * @throws `ERR_LAYOUT` if the shapes do not broadcast; `ERR_DTYPE` if the dtypes differ, without
   * `cast: true`; `ERR_READONLY`.
   * @example
   * ```ts
   * console.log(StridedMemoryView.zeros([2, 2], 'int8').copyFrom(Int8Array.of(1, 2)).toArray()); // [ [ 1, 2 ], [ 1, 2 ] ]
   * ```
   */
  copyFrom(src: TensorLike, options?: CopyOptions): this {
    if (options !== undefined) checkedOptions(options, COPY_OPTIONS);
    if (StridedMemoryView.#isView(src)) copyInto(this.#region, src.#region, options);
    else StridedMemoryView.#using(src, options, (from) => copyInto(this.#region, from, options));
    return this;
  }

  /**
   * Copies this view into `dst`, which is any array that {@link from} takes, and returns `dst`.
   *
   * @throws As {@link copyFrom} does.
   * @example
   * ```ts
   * console.log(StridedMemoryView.fromArray([1, 2]).copyTo(new Int8Array(2), { cast: true })); // Int8Array(2) [ 1, 2 ]
   * ```
   */
  copyTo<T extends TensorLike>(dst: T, options?: CopyOptions): T {
    if (options !== undefined) checkedOptions(options, COPY_OPTIONS);
    if (StridedMemoryView.#isView(dst)) copyInto(dst.#region, this.#region, options);
    else StridedMemoryView.#using(dst, options, (to) => copyInto(to, this.#region, options));
    return dst;
  }

  /**
   * Copies into a new array that has no gaps. It can change the dtype, and apply a scale and a
   * bias, in the same pass.
   *
   * @throws `ERR_DTYPE` for an unsupported cast; `ERR_OUT_OF_MEMORY`.
   * @example
   * ```ts
   * const bytes = StridedMemoryView.from(Uint8Array.of(0, 255));
   * console.log(bytes.copy({ dtype: 'float32', scale: 1 / 255 }).toArray()); // [ 0, 1 ]
   * ```
   */
  copy<const S extends DTypeLike = DType<D>>(
    options?: CopyToNewOptions<S>,
  ): StridedMemoryView<DTypeNameOf<S>> {
    const from = this.#region;
    const made = options === undefined ? duplicateRegion(from) : runNow(copyToNew(from, options));
    return new StridedMemoryView(made, true);
  }

  /**
   * The same elements, lying row by row with no gaps. It copies only if they do not lie so already.
   * The result is a new owner.
   *
   * @throws `ERR_OUT_OF_MEMORY` if there is no room for a copy.
   * @example
   * ```ts
   * console.log(StridedMemoryView.zeros([2, 3], 'uint8').permuted([1, 0]).contiguous().strides); // [ 2, 1 ]
   * ```
   */
  contiguous(): StridedMemoryView<D>;
  contiguous(extra?: unknown): StridedMemoryView<D> {
    refuseOptions(extra);
    return this.layout.isContiguousC
      ? this.retain()
      : new StridedMemoryView(duplicateRegion(this.#region), true);
  }

  /**
   * {@link copyFrom} on another thread. Either side may be closed while it runs.
   *
   * @throws Rejects as {@link copyFrom} throws.
   * @example
   * ```ts
   * const view = await StridedMemoryView.zeros([2], 'int8').copyFromAsync(Int8Array.of(1, 2));
   * console.log(view.toArray()); // [ 1, 2 ]
   * ```
   */
  async copyFromAsync(src: TensorLike, options?: CopyOptions): Promise<this> {
    if (options !== undefined) checkedOptions(options, COPY_OPTIONS);
    await StridedMemoryView.#using(src, options, (from) =>
      startJob(copyJob(this.#region, from, options)),
    );
    return this;
  }

  /**
   * {@link copyTo} on another thread.
   *
   * @throws Rejects as {@link copyTo} throws.
   * @example
   * ```ts
   * console.log(await StridedMemoryView.fromArray([1, 2]).copyToAsync(new Float64Array(2))); // Float64Array(2) [ 1, 2 ]
   * ```
   */
  async copyToAsync<T extends TensorLike>(dst: T, options?: CopyOptions): Promise<T> {
    if (options !== undefined) checkedOptions(options, COPY_OPTIONS);
    await StridedMemoryView.#using(dst, options, (to) =>
      startJob(copyJob(to, this.#region, options)),
    );
    return dst;
  }

  /**
   * {@link copy} on another thread.
   *
   * @throws Rejects as {@link copy} throws.
   * @example
   * ```ts
   * console.log((await StridedMemoryView.fromArray([1.5]).copyAsync({ dtype: 'int8' })).toArray()); // [ 1 ]
   * ```
   */
  async copyAsync<const S extends DTypeLike = DType<D>>(
    options?: CopyToNewOptions<S>,
  ): Promise<StridedMemoryView<DTypeNameOf<S>>> {
    return new StridedMemoryView(await runLater(copyToNew(this.#region, options)), true);
  }

  /**
   * Copies the rows that `indices` pick along an axis, as `np.take` does: their shape takes that
   * axis's place. Negative ones count from the end.
   *
   * @throws `ERR_BOUNDS` for an index out of range; `ERR_DTYPE` for an array of indices that are no
   * integers.
   * @example
   * ```ts
   * console.log(StridedMemoryView.fromArray([10, 20, 30]).take([2, 0]).toArray()); // [ 30, 10 ]
   * ```
   */
  take<O extends TensorLike>(indices: ArrayInput, options: TakeOptions & { out: O }): O;
  take<const S extends DTypeLike = DType<D>>(
    indices: ArrayInput,
    options?: TakeOptions<S>,
  ): StridedMemoryView<DTypeNameOf<S>>;
  take(indices: ArrayInput, options?: TakeOptions): unknown {
    const given = checkedOptions(options, GATHER_OPTIONS);
    return runNow(
      StridedMemoryView.#into(given, (operation) =>
        prepareTake(operation, this.#region, indices, given.axis),
      ),
    );
  }

  /**
   * {@link take} on another thread.
   *
   * @throws Rejects as {@link take} throws.
   * @example
   * ```ts
   * console.log((await StridedMemoryView.fromArray([10, 20, 30]).takeAsync([-1])).toArray()); // [ 30 ]
   * ```
   */
  takeAsync<O extends TensorLike>(
    indices: ArrayInput,
    options: TakeOptions & { out: O },
  ): Promise<O>;
  takeAsync<const S extends DTypeLike = DType<D>>(
    indices: ArrayInput,
    options?: TakeOptions<S>,
  ): Promise<StridedMemoryView<DTypeNameOf<S>>>;
  async takeAsync(indices: ArrayInput, options?: TakeOptions): Promise<unknown> {
    const given = checkedOptions(options, GATHER_OPTIONS);
    return runLater(
      StridedMemoryView.#into(given, (operation) =>
        prepareTake(operation, this.#region, indices, given.axis),
      ),
    );
  }

  /**
   * Exports the array by DLPack, the protocol by which NumPy, PyTorch and addons take it. The
   * capsule keeps the memory alive.
   *
   * @throws `ERR_DTYPE` for records, text, dates and big-endian data. With `copy: false`, also an
   * error that says why a copy is needed.
   * @example
   * ```ts
   * console.log(StridedMemoryView.from(StridedMemoryView.fromArray([1, 2]).__dlpack__()).toArray()); // [ 1, 2 ]
   * ```
   */
  __dlpack__(options?: DLPackOptions): Capsule {
    return exportCapsule(this.#region, options);
  }
  /**
   * Where the array lives: DLPack's number for the kind of device, which is 1 for the CPU and 2 for
   * CUDA, and the device's id.
   *
   * @throws `ERR_CLOSED` once the memory is closed.
   * @example
   * ```ts
   * console.log(StridedMemoryView.zeros([1], 'int8').__dlpack_device__()); // [ 1, 0 ]
   * ```
   */
  __dlpack_device__(): [type: number, id: number] {
    return dlpackDeviceOf(this.#region.storage);
  }
  /** The CUDA Array Interface; `undefined` for plain host memory. */
  get __cuda_array_interface__(): CudaArrayInterface | undefined {
    return this.isDeviceAccessible ? exportCudaArrayInterface(this) : undefined;
  }
  /** NumPy's array interface; `undefined` for device memory. */
  get __array_interface__(): ArrayInterface | undefined {
    return this.isHostAccessible ? exportArrayInterface(this) : undefined;
  }

  /**
   * Makes Strided's later work on this memory wait for the work now on `stream`, and returns this
   * view. Call it after another library has written to the memory on a stream of its own.
   *
   * @throws `ERR_ARGUMENT` for a value that is no stream.
   * @example
   * ```ts
   * const device = new Device(0);
   * const view = StridedMemoryView.zeros([2], 'int8', { memoryResource: device.memoryResource });
   * console.log(view.orderAfter(device.createStream()).toArray()); // [ 0, 0 ]
   * ```
   */
  orderAfter(stream: StreamLike): this {
    orderAfter(this.#region.storage, stream);
    return this;
  }

  /**
   * Makes a token that `postMessage` can carry to a worker, where {@link fromShared} turns it into
   * a view of the same memory. It keeps the memory until it is used, discarded, or aborted by
   * `signal`.
   *
   * @throws `ERR_ARGUMENT` for a view of a plain `ArrayBuffer`, unless `copy` says whether to copy
   * or share it.
   * @example
   * ```ts
   * const view = StridedMemoryView.zeros([2], 'int8');
   * StridedMemoryView.fromShared(structuredClone(view.share())).fill(7);
   * console.log(view.toArray()); // [ 7, 7 ]
   * ```
   */
  share(options?: { copy?: boolean; signal?: AbortSignal }): ShareToken<D> {
    return share(this.#region, options) as ShareToken<D>;
  }

  /**
   * Describes the array as JSON, with which another process opens it by {@link fromIpcDescriptor}.
   * Make one for each receiver.
   *
   * @throws `ERR_ARGUMENT` unless the array was allocated by a `SharedMemoryResource`.
   * @example
   * ```ts
   * const view = StridedMemoryView.zeros([2], 'int8', { memoryResource: new SharedMemoryResource() });
   * console.log(view.ipcDescriptor().shape); // [ 2 ]
   * ```
   */
  ipcDescriptor(): IpcDescriptor;
  ipcDescriptor(extra?: unknown): IpcDescriptor {
    refuseOptions(extra);
    return describeForIpc(this.#region);
  }

  /**
   * Makes a new owner of the same elements, which stays open when this view or its owner is closed.
   *
   * @throws `ERR_CLOSED` if that has happened already.
   * @example
   * ```ts
   * const matrix = StridedMemoryView.fromArray([[1, 2], [3, 4]]);
   * const row = matrix.sliced(0).retain();
   * matrix.close();
   * console.log(row.toArray()); // [ 1, 2 ]
   * ```
   */
  retain(): StridedMemoryView<D>;
  retain(extra?: unknown): StridedMemoryView<D> {
    refuseOptions(extra);
    return new StridedMemoryView({ ...this.#region, storage: this.#region.storage.retain() }, true);
  }

  /**
   * Lets go of the memory now, instead of leaving that to the garbage collector. The views that
   * were derived from this one close with it. Closing twice, or closing a derived view, does
   * nothing. It never throws.
   *
   * @example
   * ```ts
   * const view = StridedMemoryView.zeros([2, 2], 'int8');
   * const row = view.sliced(0);
   * view.close();
   * console.log(row.closed); // true
   * ```
   */
  close(): void {
    if (this.#isOwner) this.#region.storage.close();
  }
  /**
   * Closes the view at the end of a `using` block. It never throws.
   *
   * @example
   * ```ts
   * using view = StridedMemoryView.zeros([2], 'int8');
   * console.log(view.closed); // false
   * ```
   */
  [Symbol.dispose](): void {
    this.close();
  }
  /**
   * The shape, the dtype, and where the memory lives. `console.log(view)` shows the values too. It
   * never throws.
   *
   * @example
   * ```ts
   * console.log(`${StridedMemoryView.zeros([2, 3], 'float32')}`); // StridedMemoryView(shape [2, 3], float32, cpu)
   * ```
   */
  toString(): string {
    return summaryOf(this.#region);
  }
  /** @internal */
  [Symbol.for('nodejs.util.inspect.custom')](): string {
    return format(this.#region);
  }
}
