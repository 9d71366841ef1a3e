/** Validates casts, scales and biases. */

import {
  type DType,
  describe,
  dlpackTypeOf,
  dtype as dtypeOf,
  nativeOrderOf,
  newBytes,
  normalizeAxis,
  StridedError,
  StridedLayout,
} from '@strided/layout/internal';
import type { Conversion, Factors, ScalarType } from '../backend/index.js';
import type { Region } from './region.js';

/** The type of each half of a complex number. */
const HALVES = new Map([
  ['complex32', 'float16'],
  ['bcomplex32', 'bfloat16'],
  ['complex64', 'float32'],
  ['complex128', 'float64'],
]);

/** A converting copy, as the back end takes it. */
export interface ConvertingCopy {
  dst: Region;
  src: Region;
  conversion: Conversion;
}

function halfOf(dtype: DType): DType | undefined {
  const name = dtype.kind === 'complex' ? HALVES.get(nativeOrderOf(dtype).name) : undefined;
  return name === undefined ? undefined : dtypeOf(name);
}

/** The type of a real dtype, or of each half of a complex one. */
export function scalarOf(dtype: DType): ScalarType | undefined {
  const type = dlpackTypeOf(halfOf(dtype) ?? nativeOrderOf(dtype));
  if (type === null || type.lanes !== 1) return undefined;
  return { code: type.code, bits: type.bits, swapped: dtype.isByteSwapped };
}

/** Complex numbers as pairs of real ones, along a new last axis. */
function asPairs(region: Region): Region {
  const { shape, stridesInBytes, itemsize, sliceOffsetInBytes } = region.layout;
  const half = itemsize / 2;
  const strides = [...stridesInBytes, half];
  return {
    ...region,
    layout: StridedLayout.fromBytes([...shape, 2], strides, half, sliceOffsetInBytes),
  };
}

/** The most scales, or biases, of one copy. */
const MAX_FACTORS = 2 ** 26;

/** A private copy of a list, off the JavaScript heap; `undefined` unless it holds only numbers. */
function numbersOf(list: ArrayLike<unknown>, length: number): Factors | undefined {
  // A short array is quicker to make than a typed one.
  const numbers =
    length <= 256 ? new Array<number>(length) : new Float64Array(newBytes(8 * length).buffer);
  for (let at = 0; at < length; at++) {
    const entry = list[at];
    if (typeof entry !== 'number') return undefined;
    numbers[at] = entry;
  }
  return numbers;
}

function factors(name: string, value: unknown, extent: number | undefined): Factors {
  if (typeof value === 'number') return [value];
  const refuse = (problem: string): never => {
    throw new StridedError('ERR_ARGUMENT', `${name} ${problem}, got ${describe(value)}`);
  };
  const isList = Array.isArray(value) || (ArrayBuffer.isView(value) && 'length' in value);
  if (!isList) return refuse('must be a number or numbers');
  const { length } = value as ArrayLike<unknown>;
  if (length > MAX_FACTORS) refuse(`has ${length} entries, past the limit of ${MAX_FACTORS}`);
  const numbers =
    numbersOf(value as ArrayLike<unknown>, length) ?? refuse('must be a number or numbers');
  if (extent === undefined) refuse("needs `axis`, the destination's axis that it runs along");
  if (length !== extent) refuse(`must have ${extent} entries, one for each index of axis`);
  return numbers;
}

/** Reads a `round` option. */
export function roundsToNearest(round: unknown): boolean {
  if (round === undefined || round === 'truncate' || round === 'nearest')
    return round === 'nearest';
  const message = `round must be 'truncate' or 'nearest', got ${describe(round)}`;
  throw new StridedError('ERR_ARGUMENT', message);
}

/** Plans a copy that changes the dtype or scales the values. */
export function conversionOf(
  dst: Region,
  src: Region,
  options: { scale?: unknown; bias?: unknown; axis?: number; round?: unknown },
): ConvertingCopy {
  const { scale, bias } = options;
  const isScaled = scale !== undefined || bias !== undefined;
  const [to, from] = [scalarOf(dst.dtype), scalarOf(src.dtype)];
  const isComplex = halfOf(src.dtype) !== undefined;
  if (!to || !from || isComplex !== (halfOf(dst.dtype) !== undefined) || (isComplex && isScaled)) {
    throw new StridedError(
      'ERR_DTYPE',
      `cannot ${isScaled ? 'scale' : 'cast'} ${src.dtype} to ${dst.dtype}; real dtypes convert to ` +
        'each other, and complex ones to each other unscaled. Take the parts with field() or view()',
    );
  }
  const axis =
    options.axis === undefined ? undefined : normalizeAxis(options.axis, dst.layout.ndim);
  const extent = axis === undefined ? undefined : dst.layout.shape[axis];
  const conversion: Conversion = {
    dst: to,
    src: from,
    scale: isScaled ? factors('scale', scale === undefined ? 1 : scale, extent) : [],
    // Adding -0 changes nothing, where adding 0 would turn a product of -0 into 0.
    bias: isScaled ? factors('bias', bias === undefined ? -0 : bias, extent) : [],
    rounds: roundsToNearest(options.round),
    axis: axis ?? 0,
  };
  return isComplex
    ? { dst: asPairs(dst), src: asPairs(src), conversion }
    : { dst, src, conversion };
}
