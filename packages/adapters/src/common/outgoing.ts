/** Shows a view's elements as typed arrays that hold their own reference. */

import { dtype, StridedError, StridedLayout, type TypedArray } from '@strided/layout';
import { StridedMemoryView } from '@strided/memoryview';
import { type Copy, closing, lacks, listed, mustCopy } from './arguments.js';
import { isZeroOrOne } from './booleans.js';

/** The integer and float dtypes for which every runtime has a typed array. */
export const NUMBERS = [
  'int8',
  'int16',
  'int32',
  'int64',
  'uint8',
  'uint16',
  'uint32',
  'uint64',
  'float32',
  'float64',
] as const;

/** The name of a view's dtype in this machine's byte order. */
export function nativeName({ dtype: own }: StridedMemoryView): string {
  const isNamed = own.isByteSwapped && own.typestr[1] !== 'V';
  return isNamed ? dtype(`<${own.typestr.slice(1)}`).name : own.name;
}

/** {@link nativeName}, which must be one that `framework` has. */
export function nameAmong<N extends string>(
  view: StridedMemoryView,
  framework: string,
  supported: readonly N[],
): N {
  const name = nativeName(view) as N;
  if (supported.includes(name)) return name;
  throw lacks(framework, view.dtype, supported);
}

const NOT_ZERO_OR_ONE = 'some booleans are stored as bytes other than 0 and 1';

/** Like `toTypedArray`, but float16 comes as its bits, which is how the frameworks store it. */
function storedArray(view: StridedMemoryView, copy?: Copy): TypedArray {
  const stored = view.dtype.name === 'float16' ? view.view({ dtype: 'uint16' }) : view;
  return stored.toTypedArray({ copy });
}

function convertedArray(view: StridedMemoryView, name: string): TypedArray {
  return closing(StridedMemoryView.empty(view.shape, name), (converted) =>
    storedArray(converted.copyFrom(view, { cast: true })),
  );
}

/** The elements in C order, as the dtype `name`. */
export function denseArray(view: StridedMemoryView, name: string, copy: Copy): TypedArray {
  if (view.dtype.name !== name) {
    mustCopy(copy, 'ERR_DTYPE', `${view.dtype} must be converted to ${name}`);
    return convertedArray(view, name);
  }
  const array = storedArray(view, copy);
  if (name !== 'bool' || isZeroOrOne(array)) return array;
  mustCopy(copy, 'ERR_DTYPE', NOT_ZERO_OR_ONE);
  return convertedArray(view, 'uint8');
}

/** Elements, and where each lies among them. */
export interface StridedArray {
  data: TypedArray;
  shape: number[];
  strides: number[];
  offset: number;
}

/** The layouts that a framework can express. */
export interface Limits {
  framework: string;
  /** Whether element zero must come first, which rules out negative strides. */
  lacksOffset?: boolean;
  /** The most elements that its indices reach. */
  maxLength?: number;
}

function checkLength(length: number, { framework, maxLength = Infinity }: Limits): void {
  if (length <= maxLength) return;
  const message = `the array spans ${length} elements, but ${framework} indexes only ${maxLength}; take a slice`;
  throw new StridedError('ERR_OVERFLOW', message);
}

/** Aliases all from the lowest element to the highest, or throws the reason why it cannot. */
function aliasOfSpan(view: StridedMemoryView, limits: Limits): StridedArray {
  const { layout, itemsize } = view;
  const shape = [...view.shape];
  const strides = [...view.strides];
  let [offset, length] = [0, 1];
  for (const [axis, extent] of shape.entries()) {
    if (extent === 1) strides[axis] = Math.abs(strides[axis]);
    const reach = (extent - 1) * strides[axis];
    length += Math.abs(reach);
    if (reach < 0) offset -= reach;
  }
  if (offset > 0 && limits.lacksOffset) {
    const message = `${limits.framework} cannot express the negative strides of ${listed(strides)}; call contiguous() first`;
    throw new StridedError('ERR_LAYOUT', message);
  }
  checkLength(length, limits);
  const start = layout.sliceOffsetInBytes - offset * itemsize;
  const span = StridedLayout.fromBytes([length], [itemsize], itemsize, start);
  const data = storedArray(view.view({ layout: span }), false);
  return { data, shape, strides, offset };
}

/** The failures of an alias that a copy gets round. */
const CURED_BY_COPY = ['ERR_LAYOUT', 'ERR_OVERFLOW', 'ERR_DEVICE', 'ERR_UNAVAILABLE'];

/** The elements as the dtype `name`, for a framework that has strides of its own. */
export function stridedArray(
  view: StridedMemoryView,
  name: string,
  copy: Copy,
  limits: Limits,
): StridedArray {
  const mayAlias = copy === false || (copy === undefined && !view.readonly);
  if (mayAlias && view.size > 0 && view.dtype.name === name) {
    try {
      const alias = aliasOfSpan(view, limits);
      // The span's gaps may hold anything, so only the elements themselves can rule it out.
      if (name !== 'bool' || isZeroOrOne(alias.data) || isZeroOrOne(view.toTypedArray())) {
        return alias;
      }
      mustCopy(copy, 'ERR_DTYPE', NOT_ZERO_OR_ONE);
    } catch (error) {
      if (copy === false || !CURED_BY_COPY.includes((error as StridedError).code)) throw error;
    }
  }
  checkLength(view.size, limits);
  const strides = [...StridedLayout.dense(view.shape, 1).strides];
  return { data: denseArray(view, name, copy), shape: [...view.shape], strides, offset: 0 };
}

type Float16ArrayType = new (buffer: ArrayBufferLike, offset: number, length: number) => TypedArray;

const { Float16Array } = globalThis as { Float16Array?: Float16ArrayType };

/** `float16`, if this runtime has a typed array for it. */
export const HALF: readonly 'float16'[] = Float16Array ? ['float16'] : [];

/** Turns the raw bits of float16 into a `Float16Array`, and leaves other dtypes as they are. */
export function withHalves(data: TypedArray, name: string): TypedArray {
  if (name !== 'float16' || !Float16Array) return data;
  return new Float16Array(data.buffer, data.byteOffset, data.length);
}
