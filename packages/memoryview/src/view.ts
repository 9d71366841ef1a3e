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
 * An N-dimensional array over memory that anything may have allocated: a buffer, a layout and a
 * dtype, whose name is `D`.
 *
 * Static methods, copies and `retain` give an **owner**, which holds the memory until it is closed
 * or collected. Derived views **borrow** from their owner, and end with it.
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

  /** Views anything, without a copy. It tries: view, typed array, capsule, DLPack, CUDA interface, NumPy interface. */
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

  /** Views a DLPack producer's tensor, or consumes a capsule. */
  static fromDLPack(obj: DLPackProducer | Capsule, options?: StreamOptions): StridedMemoryView {
    return StridedMemoryView.#import(obj, 'dlpack', options);
  }

  /** Views an object's `__cuda_array_interface__`. */
  static fromCudaArrayInterface(
    obj: CudaArrayInterfaceProducer | InterfaceDict,
    options?: StreamOptions,
  ): StridedMemoryView {
    return StridedMemoryView.#import(obj, 'cuda', options);
  }

  /** Views an object's `__array_interface__`. */
  static fromArrayInterface(obj: ArrayInterfaceProducer | InterfaceDict): StridedMemoryView;
  static fromArrayInterface(
    obj: ArrayInterfaceProducer | InterfaceDict,
    extra?: unknown,
  ): StridedMemoryView {
    refuseOptions(extra);
    return StridedMemoryView.#import(obj, 'array');
  }

  /** Views a typed array, `DataView` or `ArrayBuffer`, within its own window. */
  static fromTypedArray<A extends Bytes, const S extends DTypeLike = DTypeNameOfArray<A>>(
    array: A,
    options?: Shaping<S>,
  ): StridedMemoryView<DTypeNameOf<S>> {
    return new StridedMemoryView(regionOfBytes(array, options), true);
  }

  /** Views a buffer, which it retains. */
  static fromBuffer<const S extends DTypeLike = string>(
    buffer: MemoryBuffer,
    options?: Shaping<S>,
  ): StridedMemoryView<DTypeNameOf<S>> {
    return new StridedMemoryView(regionOfBuffer(buffer, options), true);
  }

  /** Allocates an array whose elements are not initialised. */
  static empty<const S extends DTypeLike>(
    shape: readonly number[],
    dtype: DTypeOption<S>,
    options?: AllocateOptions,
  ): StridedMemoryView<DTypeNameOf<S>> {
    return new StridedMemoryView(allocate(shape, dtype, false, options), true);
  }

  /** Allocates an array whose bytes are all zero. */
  static zeros<const S extends DTypeLike>(
    shape: readonly number[],
    dtype: DTypeOption<S>,
    options?: AllocateOptions,
  ): StridedMemoryView<DTypeNameOf<S>> {
    return new StridedMemoryView(allocate(shape, dtype, true, options), true);
  }

  /**
   * Copies nested lists into a new array. The dtype is by default `float64`, or `int64` for bigints,
   * `bool` for booleans and text for strings. A value that does not fit it is an error.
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

  /** A new array from what {@link toJSON} gave. Unlike `fromArray`, it keeps any shape that has no elements. */
  static fromJSON(json: ViewJson): StridedMemoryView {
    return new StridedMemoryView(duplicateRegion(regionOfJson(json)), true);
  }

  /** Joins arrays along an axis that they have, in one pass. */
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

  /** {@link concat} on another thread. */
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
   * Joins arrays along a new axis, in one pass.
   *
   * @example
   * StridedMemoryView.stack([[101, 7, 102], [101, 102]], { dtype: 'int64', pad: { value: 0 } });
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

  /** {@link stack} on another thread. */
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

  /** Opens an array that another process has in shared memory. It outlives that process. */
  static fromIpcDescriptor(descriptor: IpcDescriptor): StridedMemoryView;
  static fromIpcDescriptor(descriptor: IpcDescriptor, extra?: unknown): StridedMemoryView {
    refuseOptions(extra);
    return new StridedMemoryView(openDescribed(descriptor), true);
  }

  /** Uses up a token from {@link share}, on any thread of this process. */
  static fromShared<E extends string = string>(token: ShareToken<E>): StridedMemoryView<E>;
  static fromShared<E extends string = string>(
    token: ShareToken<E>,
    extra?: unknown,
  ): StridedMemoryView<E> {
    refuseOptions(extra);
    return new StridedMemoryView(claim(token), true);
  }

  /** Lets go of a token that will not be used. On a used token this does nothing. */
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

  /** The same buffer under another layout or dtype. A dtype of another size repacks the last axis. */
  view<const S extends DTypeLike = DType<D>>(options?: {
    layout?: StridedLayout;
    dtype?: DTypeOption<S>;
  }): StridedMemoryView<DTypeNameOf<S>> {
    return new StridedMemoryView(reinterpreted(this.#region, options), false);
  }

  /** Indexes and slices as NumPy does: `sliced(0, '::-1', null)`. */
  sliced(...indices: Index[]): StridedMemoryView<D> {
    return this.#derive(this.layout.sliced(...indices));
  }
  /** The same elements in another shape. It never copies; one extent may be -1. */
  reshaped(shape: readonly number[]): StridedMemoryView<D>;
  reshaped(shape: readonly number[], extra?: unknown): StridedMemoryView<D> {
    refuseOptions(extra);
    return this.#derive(this.layout.reshaped(shape));
  }
  /** Reorders the axes. */
  permuted(axes: readonly number[]): StridedMemoryView<D> {
    return this.#derive(this.layout.permuted(axes));
  }
  /** Repeats elements to fill `shape`. The result is read-only. */
  broadcastTo(shape: readonly number[]): StridedMemoryView<D> {
    return this.#derive(this.layout.broadcastTo(shape), true);
  }
  /** Drops the given axes of extent 1, or all of them. */
  squeezed(axes?: number | readonly number[]): StridedMemoryView<D> {
    return this.#derive(this.layout.squeezed(axes));
  }
  /** Adds axes of extent 1. */
  unsqueezed(axes: number | readonly number[]): StridedMemoryView<D> {
    return this.#derive(this.layout.unsqueezed(axes));
  }
  /** Merges the neighbouring axes that can merge without a copy. */
  flattened(options?: FlattenOptions): StridedMemoryView<D> {
    return this.#derive(this.layout.flattened(options));
  }
  /** One field of every record. */
  field(name: string): StridedMemoryView {
    return new StridedMemoryView(fieldOf(this.#region, name), false);
  }

  /** One element. Negative indices count from the end. */
  get(...index: number[]): ValueOf<D> {
    return getElement(this.#region, index) as ValueOf<D>;
  }
  /** Writes one element. */
  set(index: readonly number[], value: Writable<D>): void {
    setElement(this.#region, index, value);
  }
  /** Writes `value` to every element, and returns this view. */
  fill(value: Writable<D>): this;
  fill(value: Writable<D>, extra?: unknown): this {
    refuseOptions(extra);
    fillElements(this.#region, value);
    return this;
  }
  /** All elements as nested arrays; with no axes, the element itself. */
  toArray(): NestedArray<ValueOf<D>>;
  toArray(extra?: unknown): NestedArray<ValueOf<D>> {
    refuseOptions(extra);
    return toNested(this.#region) as NestedArray<ValueOf<D>>;
  }

  /** The dtype, the shape and {@link toArray}'s values, with strings for 64-bit integers, NaN, the infinities and -0. */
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
  /** Goes along the first axis. It gives borrowed views, or the elements if there is only that axis. */
  *[Symbol.iterator](): Generator<Row, void> {
    for (let at = 0; at < this.shape[0]; at++)
      yield this.ndim === 1 ? this.get(at) : this.sliced(at);
  }

  /** Whether `other` has the same shape, dtype and values. NaN equals NaN. Lists are read as this dtype. */
  equals(other: ArrayInput): boolean;
  equals(other: ArrayInput, extra?: unknown): boolean {
    refuseOptions(extra);
    if (isNested(other)) return equalsNested(this.#region, other);
    return StridedMemoryView.#using(other, undefined, (region) => isEqual(this.#region, region));
  }

  /**
   * Returns this view, typed, or throws `ERR_DTYPE` or `ERR_LAYOUT`.
   *
   * @example
   * const embeddings = loaded.expect('float32', [null, 384]); // any number of rows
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
   * The elements in C order and native byte order, in an array that holds its own reference. It aliases
   * host memory that is C-contiguous, aligned and writable (or read-only, with `copy: false`), and
   * copies all else. A dtype that has no typed array, such as `bfloat16`, needs `dtype`.
   *
   * @example
   * const floats = halves.toTypedArray({ dtype: 'float32' });
   */
  toTypedArray<const S extends DTypeLike = DType<D>>(
    options?: TypedArrayOptions<S>,
  ): TypedArrayOf<DTypeNameOf<S>> {
    return toTypedArray(this.#region, options) as never;
  }

  /**
   * Lends `use` an alias that is valid only until it returns, so that {@link close} frees at once.
   * Read-only memory needs `copy: false`, as a promise not to write.
   */
  borrow<T>(use: (array: TypedArrayOf<D>) => T, options?: { copy?: false }): T {
    return borrow(this.#region, use as () => T, options);
  }

  /** Copies `src`, broadcast to this shape, and returns this view. The two may overlap. */
  copyFrom(src: TensorLike, options?: CopyOptions): this {
    if (options !== undefined) checkedOptions(options, COPY_OPTIONS);
    if (StridedMemoryView.#isView(src)) copyInto(this.#region, src.#region, options);
    else StridedMemoryView.#using(src, options, (from) => copyInto(this.#region, from, options));
    return this;
  }

  /** Copies into `dst`, and returns it. */
  copyTo<T extends TensorLike>(dst: T, options?: CopyOptions): T {
    if (options !== undefined) checkedOptions(options, COPY_OPTIONS);
    if (StridedMemoryView.#isView(dst)) copyInto(dst.#region, this.#region, options);
    else StridedMemoryView.#using(dst, options, (to) => copyInto(to, this.#region, options));
    return dst;
  }

  /** Copies into a new, dense, writable owner. */
  copy<const S extends DTypeLike = DType<D>>(
    options?: CopyToNewOptions<S>,
  ): StridedMemoryView<DTypeNameOf<S>> {
    const from = this.#region;
    const made = options === undefined ? duplicateRegion(from) : runNow(copyToNew(from, options));
    return new StridedMemoryView(made, true);
  }

  /** A new owner that is C-contiguous: of this memory if it is so already, and else of a copy. */
  contiguous(): StridedMemoryView<D>;
  contiguous(extra?: unknown): StridedMemoryView<D> {
    refuseOptions(extra);
    return this.layout.isContiguousC
      ? this.retain()
      : new StridedMemoryView(duplicateRegion(this.#region), true);
  }

  /** {@link copyFrom} on another thread. Either side may be closed while it runs. */
  async copyFromAsync(src: TensorLike, options?: CopyOptions): Promise<this> {
    if (options !== undefined) checkedOptions(options, COPY_OPTIONS);
    await StridedMemoryView.#using(src, options, (from) =>
      startJob(copyJob(this.#region, from, options)),
    );
    return this;
  }

  /** {@link copyTo} on another thread. */
  async copyToAsync<T extends TensorLike>(dst: T, options?: CopyOptions): Promise<T> {
    if (options !== undefined) checkedOptions(options, COPY_OPTIONS);
    await StridedMemoryView.#using(dst, options, (to) =>
      startJob(copyJob(to, this.#region, options)),
    );
    return dst;
  }

  /** {@link copy} on another thread. */
  async copyAsync<const S extends DTypeLike = DType<D>>(
    options?: CopyToNewOptions<S>,
  ): Promise<StridedMemoryView<DTypeNameOf<S>>> {
    return new StridedMemoryView(await runLater(copyToNew(this.#region, options)), true);
  }

  /**
   * Copies the rows that `indices` pick along an axis, as `np.take` does: their shape takes that
   * axis's place. Negative ones count from the end.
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

  /** {@link take} on another thread. */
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

  /** Exports a capsule that holds its own reference. */
  __dlpack__(options?: DLPackOptions): Capsule {
    return exportCapsule(this.#region, options);
  }
  /** The DLPack device type and id. */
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

  /** Tells the library that outside code has used this memory on `stream`, and returns this view. */
  orderAfter(stream: StreamLike): this {
    orderAfter(this.#region.storage, stream);
    return this;
  }

  /**
   * A one-use token that `postMessage` can carry, for {@link fromShared}. It aliases native and
   * `SharedArrayBuffer` memory. An `ArrayBuffer` needs `copy`, true or false. An abort discards it, if unused.
   */
  share(options?: { copy?: boolean; signal?: AbortSignal }): ShareToken<D> {
    return share(this.#region, options) as ShareToken<D>;
  }

  /** JSON by which another process opens this array, which must be in a `SharedMemoryResource`. */
  ipcDescriptor(): IpcDescriptor;
  ipcDescriptor(extra?: unknown): IpcDescriptor {
    refuseOptions(extra);
    return describeForIpc(this.#region);
  }

  /** A new owner of the same elements. */
  retain(): StridedMemoryView<D>;
  retain(extra?: unknown): StridedMemoryView<D> {
    refuseOptions(extra);
    return new StridedMemoryView({ ...this.#region, storage: this.#region.storage.retain() }, true);
  }

  /** Lets go of the memory. Closing twice, or closing a view that borrows, does nothing. */
  close(): void {
    if (this.#isOwner) this.#region.storage.close();
  }
  /** Closes the view at the end of a `using` block. */
  [Symbol.dispose](): void {
    this.close();
  }
  /** Such as `StridedMemoryView(shape [2, 3], float32, cpu)`. */
  toString(): string {
    return summaryOf(this.#region);
  }
  /** @internal */
  [Symbol.for('nodejs.util.inspect.custom')](): string {
    return format(this.#region);
  }
}
