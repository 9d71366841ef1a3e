import { checkedItemsize, checkedShape } from '../checks.js';
import { describe, INSPECT } from '../describe.js';
import { StridedError } from '../errors.js';
import { classOfOtherCopy, markClass } from '../installed-copies.js';
import { checkedOptions, optionNames } from '../options.js';
import { broadcastGeometry, permuteGeometry, squeezeGeometry, unsqueezeGeometry } from './axes.js';
import { frozenCopy } from './frozen.js';
import {
  checkedGeometry,
  denseGeometry,
  endByte,
  type Geometry,
  type Order,
  startByte,
  volumeOf,
} from './geometry.js';
import { elementOffset, sliceGeometry } from './indexing.js';
import {
  describeGeometry,
  elementStrides,
  hasUniqueElements,
  isContiguous,
  sameAddresses,
  strideOrderOf,
  stridesAreWhole,
} from './properties.js';
import {
  type MaxItemsizeOptions,
  type RepackOptions,
  repackGeometry,
  widestItemsize,
} from './repack.js';
import { type FlattenOptions, flattenGeometry, mergeMask, reshapeGeometry } from './reshape.js';
import type { Index } from './slice.js';

const FLATTEN_OPTIONS = /* @__PURE__ */ optionNames<FlattenOptions>({
  startAxis: true,
  endAxis: true,
  mask: true,
});
const REPACK_OPTIONS = /* @__PURE__ */ optionNames<RepackOptions>({
  axis: true,
  keepDim: true,
  dataPtr: true,
});
const MAX_ITEMSIZE_OPTIONS = /* @__PURE__ */ optionNames<MaxItemsizeOptions>({
  maxItemsize: true,
  axis: true,
  dataPtr: true,
});

/** The values that are built on first use. */
class Derived {
  shape: readonly number[] | undefined;
  strides: readonly number[] | undefined;
  stridesInBytes: readonly number[] | undefined;
  strideOrder: readonly number[] | undefined;
  offsetBounds: readonly [number, number] | undefined;
  isUnique: boolean | undefined;
}

/** Passed for `shape` to make the constructor adopt a geometry. It never leaves this module. */
const ADOPT: readonly number[] = [];

/** The layout over a geometry that already meets the invariants. */
export function adopt(g: Geometry): StridedLayout {
  return new StridedLayout(ADOPT, g as never, 0);
}

/** `value` if it is a layout, or the equal of another installed copy's. */
export function asLayout(value: unknown): StridedLayout | undefined {
  if (value instanceof StridedLayout) return value;
  if (classOfOtherCopy(value) !== 'StridedLayout') return undefined;
  const { shape, stridesInBytes, itemsize, sliceOffsetInBytes } = value as StridedLayout;
  return StridedLayout.fromBytes(shape, stridesInBytes, itemsize, sliceOffsetInBytes);
}

/** The geometry behind a layout. */
export let geometryOf: (layout: StridedLayout) => Geometry;

function notInElements(g: Geometry, getter: string, remedy: string): StridedError {
  return new StridedError(
    'ERR_LAYOUT',
    `${getter} counts elements, but ${describeGeometry(g)} at byte offset ${g.offset} is not in whole items of ${g.itemsize} bytes; use ${remedy}`,
  );
}

/** `bytes` in elements, for a layout whose every element lies at a whole offset. */
function inElements(g: Geometry, bytes: number, getter: string, remedy: string): number {
  if (bytes % g.itemsize !== 0 || !stridesAreWhole(g)) throw notInElements(g, getter, remedy);
  return bytes / g.itemsize;
}

/**
 * Where the elements of an N-dimensional array lie in memory. It is immutable and holds no data.
 *
 * Bytes are authoritative: strides need not be multiples of the itemsize. The members that count
 * elements throw `ERR_LAYOUT` when they are not.
 *
 * @example
 * const image = StridedLayout.dense([480, 640, 3], 1);
 * image.permuted([2, 0, 1]).sliced(':, ::2, ::2').strides; // [1, 3840, 6]
 */
export class StridedLayout {
  readonly #geometry: Geometry;
  #derived: Derived | undefined;

  static {
    markClass(StridedLayout, 'StridedLayout');
    geometryOf = (layout) => layout.#geometry;
  }

  /** A layout from strides and an offset in elements. `null` strides mean C order. */
  constructor(
    shape: readonly number[],
    strides: readonly number[] | null,
    itemsize: number,
    sliceOffset = 0,
  ) {
    this.#geometry =
      shape === ADOPT
        ? (strides as never)
        : checkedGeometry(shape, strides, itemsize, sliceOffset, itemsize);
  }

  /**
   * A layout from strides and an offset in bytes, which the itemsize need not divide.
   *
   * @throws `ERR_LAYOUT` for a negative length, or strides of another count than the axes;
   * `ERR_OVERFLOW` past 2^53.
   * @example
   * ```ts
   * console.log(StridedLayout.fromBytes([2, 3], [12, 4], 4).strides); // [ 3, 1 ]
   * ```
   */
  static fromBytes(
    shape: readonly number[],
    stridesInBytes: readonly number[] | null,
    itemsize: number,
    sliceOffsetInBytes = 0,
  ): StridedLayout {
    return adopt(checkedGeometry(shape, stridesInBytes, itemsize, sliceOffsetInBytes, 1));
  }

  /**
   * A layout with no gaps and no offset. In the order `'C'` the last axis runs fastest, and in
   * `'F'` the first.
   *
   * @throws `ERR_LAYOUT` for a negative length; `ERR_OVERFLOW` past 2^53 bytes.
   * @example
   * ```ts
   * console.log(StridedLayout.dense([2, 3], 4).strides, StridedLayout.dense([2, 3], 4, 'F').strides); // [ 3, 1 ] [ 1, 2 ]
   * ```
   */
  static dense(shape: readonly number[], itemsize: number, order: Order = 'C'): StridedLayout {
    return adopt(denseGeometry(checkedShape(shape), checkedItemsize(itemsize), order));
  }

  /**
   * A dense layout with the shape and itemsize of `other`. `'K'` keeps its order of axes.
   *
   * @throws `ERR_ARGUMENT` if `other` is no layout.
   * @example
   * ```ts
   * console.log(StridedLayout.denseLike(StridedLayout.dense([4, 6], 1).sliced('::2, ::2')).strides); // [ 3, 1 ]
   * ```
   */
  static denseLike(other: StridedLayout, order: Order | 'K' = 'K'): StridedLayout {
    const layout = asLayout(other);
    if (layout !== undefined) return layout.toDense(order);
    throw new StridedError('ERR_ARGUMENT', `expected a StridedLayout, got ${describe(other)}`);
  }

  get #cache(): Derived {
    this.#derived ??= new Derived();
    return this.#derived;
  }

  /** The number of axes. */
  get ndim(): number {
    return this.#geometry.shape.length;
  }

  /** The length of each axis. */
  get shape(): readonly number[] {
    this.#cache.shape ??= frozenCopy(this.#geometry.shape);
    return this.#cache.shape;
  }

  /** The step along each axis, in elements. */
  get strides(): readonly number[] {
    const cache = this.#cache;
    if (cache.strides === undefined) {
      const g = this.#geometry;
      if (!stridesAreWhole(g)) throw notInElements(g, 'strides', 'stridesInBytes');
      cache.strides = frozenCopy(elementStrides(g));
    }
    return cache.strides;
  }

  /** The step along each axis, in bytes. */
  get stridesInBytes(): readonly number[] {
    this.#cache.stridesInBytes ??= frozenCopy(this.#geometry.strides);
    return this.#cache.stridesInBytes;
  }

  /** The bytes in one element. */
  get itemsize(): number {
    return this.#geometry.itemsize;
  }

  /** The number of elements. */
  get volume(): number {
    return volumeOf(this.#geometry.shape);
  }

  /** The axes from the largest stride to the smallest, by magnitude. */
  get strideOrder(): readonly number[] {
    this.#cache.strideOrder ??= Object.freeze(strideOrderOf(this.#geometry));
    return this.#cache.strideOrder;
  }

  /** The offset of element zero, in elements. */
  get sliceOffset(): number {
    const g = this.#geometry;
    if (g.offset % g.itemsize !== 0) throw notInElements(g, 'sliceOffset', 'sliceOffsetInBytes');
    return g.offset / g.itemsize;
  }

  /** The offset of element zero, in bytes. */
  get sliceOffsetInBytes(): number {
    return this.#geometry.offset;
  }

  /** The lowest and highest offset of any element, in elements; `[0, -1]` when empty. */
  get offsetBounds(): readonly [min: number, max: number] {
    this.#cache.offsetBounds ??= Object.freeze([this.minOffset, this.maxOffset] as const);
    return this.#cache.offsetBounds;
  }

  /** The lowest offset of any element, in elements; 0 when empty. */
  get minOffset(): number {
    return inElements(this.#geometry, startByte(this.#geometry), 'minOffset', 'byteBounds');
  }

  /** The highest offset of any element, in elements; -1 when empty. */
  get maxOffset(): number {
    return inElements(this.#geometry, endByte(this.#geometry), 'maxOffset', 'byteBounds') - 1;
  }

  /** The lowest byte addressed and one past the highest; `[0, 0]` when empty. */
  get byteBounds(): readonly [start: number, end: number] {
    return [startByte(this.#geometry), endByte(this.#geometry)];
  }

  /** Whether the elements are gapless in row-major order. */
  get isContiguousC(): boolean {
    return isContiguous(this.#geometry, this.ndim - 1, -1);
  }

  /** Whether the elements are gapless in column-major order. */
  get isContiguousF(): boolean {
    return isContiguous(this.#geometry, 0, 1);
  }

  /** Whether some permutation of the axes is C-contiguous. */
  get isContiguousAny(): boolean {
    const g = this.#geometry;
    return (
      this.isContiguousC || isContiguous(permuteGeometry(g, strideOrderOf(g)), this.ndim - 1, -1)
    );
  }

  /** Whether the layout is contiguous in some order and starts at offset 0. */
  get isDense(): boolean {
    return this.#geometry.offset === 0 && this.isContiguousAny;
  }

  /**
   * Whether no two elements share a byte. Never wrongly true; wrongly false only for hand-made,
   * interleaved strides that a bounded search cannot settle.
   */
  get isUnique(): boolean {
    if (this.isContiguousC) return true;
    this.#cache.isUnique ??= hasUniqueElements(this.#geometry);
    return this.#cache.isUnique;
  }

  /**
   * The size of the smallest allocation that holds every element.
   *
   * @throws `ERR_BOUNDS` if an element lies below offset 0.
   * @example
   * ```ts
   * console.log(StridedLayout.dense([2, 3], 4).requiredSizeInBytes()); // 24
   * ```
   */
  requiredSizeInBytes(): number {
    const g = this.#geometry;
    const start = startByte(g);
    if (start >= 0) return endByte(g);
    throw new StridedError(
      'ERR_BOUNDS',
      `${describeGeometry(g)} starts at byte ${start}, before any allocation; raise its slice offset by ${-start} bytes`,
    );
  }

  /**
   * Where one element lies, counted in elements from the start of the memory.
   *
   * @throws `ERR_BOUNDS` for an index out of range; `ERR_LAYOUT` if the strides are no whole
   * elements.
   * @example
   * ```ts
   * console.log(StridedLayout.dense([2, 3], 4).offsetOf(1, 2)); // 5
   * ```
   */
  offsetOf(...index: number[]): number {
    const g = this.#geometry;
    return inElements(g, elementOffset(g, index), 'offsetOf()', 'offsetInBytesOf()');
  }

  /**
   * Where one element lies, counted in bytes from the start of the memory.
   *
   * @throws `ERR_BOUNDS` for an index out of range.
   * @example
   * ```ts
   * console.log(StridedLayout.dense([2, 3], 4).offsetInBytesOf(1, 2)); // 20
   * ```
   */
  offsetInBytesOf(...index: number[]): number {
    return elementOffset(this.#geometry, index);
  }

  /**
   * Whether `other` has this shape and itemsize, and puts every element at the same offset. It
   * never throws.
   *
   * @example
   * ```ts
   * console.log(StridedLayout.dense([2, 3], 4).equals(new StridedLayout([2, 3], [3, 1], 4))); // true
   * ```
   */
  equals(other: unknown): boolean {
    const layout = asLayout(other);
    return layout !== undefined && sameAddresses(this.#geometry, layout.#geometry);
  }

  /**
   * A dense layout with this shape and itemsize. `'K'` keeps the order of the axes.
   *
   * @throws `ERR_ARGUMENT` for an order that is no `'C'`, `'F'`, `'K'` or permutation.
   * @example
   * ```ts
   * console.log(StridedLayout.dense([4, 6], 1).sliced('::2, ::2').toDense().strides); // [ 3, 1 ]
   * ```
   */
  toDense(order: Order | 'K' = 'K'): StridedLayout {
    const g = this.#geometry;
    return adopt(denseGeometry(g.shape, g.itemsize, order === 'K' ? strideOrderOf(g) : order));
  }

  /**
   * Picks positions and ranges, as NumPy's basic indexing does. An index is a number, a `slice()`,
   * `null` for a new axis, or a string in Python's syntax.
   *
   * @throws `ERR_BOUNDS` for a position out of range, or too many indices; `ERR_ARGUMENT` for a
   * malformed string.
   * @example
   * ```ts
   * console.log(StridedLayout.dense([4, 6], 1).sliced('1:3, ::2').shape); // [ 2, 3 ]
   * ```
   */
  sliced(...indices: Index[]): StridedLayout {
    return adopt(sliceGeometry(this.#geometry, indices));
  }

  /**
   * The same elements in another shape. One length may be -1, for whatever is left.
   *
   * @throws `ERR_LAYOUT` if the number of elements differs, or if no strides could give that shape.
   * @example
   * ```ts
   * console.log(StridedLayout.dense([4, 6], 1).reshaped([-1, 3]).shape); // [ 8, 3 ]
   * ```
   */
  reshaped(shape: readonly number[]): StridedLayout {
    return adopt(reshapeGeometry(this.#geometry, shape));
  }

  /**
   * Reorders the axes: axis `i` of the result is `axes[i]` of this layout.
   *
   * @throws `ERR_LAYOUT` unless each axis is named once; `ERR_BOUNDS` for an axis that is out of
   * range.
   * @example
   * ```ts
   * console.log(StridedLayout.dense([4, 6], 1).permuted([1, 0]).strides); // [ 1, 6 ]
   * ```
   */
  permuted(axes: readonly number[]): StridedLayout {
    return adopt(permuteGeometry(this.#geometry, axes));
  }

  /**
   * Repeats new axes, and axes of length 1, with a stride of 0.
   *
   * @throws `ERR_LAYOUT` if the shapes do not broadcast.
   * @example
   * ```ts
   * console.log(StridedLayout.dense([3], 1).broadcastTo([2, 3]).strides); // [ 0, 1 ]
   * ```
   */
  broadcastTo(shape: readonly number[]): StridedLayout {
    return adopt(broadcastGeometry(this.#geometry, shape));
  }

  /**
   * Drops the given axes of length 1, or all of them.
   *
   * @throws `ERR_LAYOUT` if a given axis has another length.
   * @example
   * ```ts
   * console.log(StridedLayout.dense([1, 3, 1], 1).squeezed().shape); // [ 3 ]
   * ```
   */
  squeezed(axes?: number | readonly number[]): StridedLayout {
    return adopt(squeezeGeometry(this.#geometry, axes));
  }

  /**
   * Adds axes of length 1 at the given positions of the result.
   *
   * @throws `ERR_BOUNDS` for a position that the result lacks.
   * @example
   * ```ts
   * console.log(StridedLayout.dense([3], 1).unsqueezed(0).shape); // [ 1, 3 ]
   * ```
   */
  unsqueezed(axes: number | readonly number[]): StridedLayout {
    return adopt(unsqueezeGeometry(this.#geometry, axes));
  }

  /**
   * Merges the neighbouring axes that one stride can walk, and leaves the others.
   *
   * @throws `ERR_BOUNDS` for an axis out of range; `ERR_LAYOUT` if the start is after the end.
   * @example
   * ```ts
   * console.log(StridedLayout.dense([2, 3, 4], 1).flattened({ startAxis: 1 }).shape); // [ 2, 12 ]
   * ```
   */
  flattened(options?: FlattenOptions): StridedLayout {
    return adopt(flattenGeometry(this.#geometry, checkedOptions(options, FLATTEN_OPTIONS)));
  }

  /**
   * Bit `i` is set when `flattened()` merges axis `i` into the axis before it. Combine the masks of
   * layouts of one shape with `&` to flatten them all alike. It never throws.
   *
   * @example
   * ```ts
   * console.log(StridedLayout.dense([2, 3, 4], 1).flattenedAxisMask().toString(2)); // 110
   * ```
   */
  flattenedAxisMask(): bigint {
    return mergeMask(this.#geometry);
  }

  /**
   * The same bytes as items of another size, regrouped along one contiguous axis.
   *
   * @throws `ERR_LAYOUT` if the axis has gaps, or the new size does not divide its bytes.
   * @example
   * ```ts
   * console.log(StridedLayout.dense([5, 6], 4).repacked(8).shape); // [ 5, 3 ]
   * ```
   */
  repacked(itemsize: number, options?: RepackOptions): StridedLayout {
    return adopt(repackGeometry(this.#geometry, itemsize, checkedOptions(options, REPACK_OPTIONS)));
  }

  /**
   * The largest divisor of `maxItemsize` that `repacked` turns into whole, aligned items, or the
   * present itemsize if that is larger and within the limit.
   *
   * @throws `ERR_BOUNDS` for an axis out of range.
   * @example
   * ```ts
   * console.log(StridedLayout.dense([5, 6], 4).maxCompatibleItemsize()); // 8
   * ```
   */
  maxCompatibleItemsize(options?: MaxItemsizeOptions): number {
    return widestItemsize(this.#geometry, checkedOptions(options, MAX_ITEMSIZE_OPTIONS));
  }

  /**
   * The arguments of `fromBytes` by name, for `JSON.stringify`. It never throws.
   *
   * @example
   * ```ts
   * console.log(StridedLayout.dense([2, 3], 4).toJSON().stridesInBytes); // [ 12, 4 ]
   * ```
   */
  toJSON(): Pick<StridedLayout, 'shape' | 'stridesInBytes' | 'itemsize' | 'sliceOffsetInBytes'> {
    const { shape, stridesInBytes, itemsize, sliceOffsetInBytes } = this;
    return { shape, stridesInBytes, itemsize, sliceOffsetInBytes };
  }

  /**
   * One line with the shape, strides, itemsize and any offset. It never throws.
   *
   * @example
   * ```ts
   * console.log(`${StridedLayout.dense([2, 3], 4)}`); // StridedLayout { shape: [2, 3], strides: [3, 1], itemsize: 4 }
   * ```
   */
  toString(): string {
    const g = this.#geometry;
    const whole = stridesAreWhole(g) && g.offset % g.itemsize === 0;
    const unit = whole ? '' : 'InBytes';
    const strides = whole ? elementStrides(g) : g.strides;
    const offset =
      g.offset === 0 ? '' : `, sliceOffset${unit}: ${whole ? g.offset / g.itemsize : g.offset}`;
    return `StridedLayout { shape: [${g.shape.join(', ')}], strides${unit}: [${strides.join(', ')}], itemsize: ${g.itemsize}${offset} }`;
  }

  /** @internal */
  [INSPECT](): string {
    return this.toString();
  }
}
