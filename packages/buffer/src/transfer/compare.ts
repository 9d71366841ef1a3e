/** Compares arrays on the GPU that has them. */

import { type DType, dlpackTypeOf, nativeOrderOf, StridedLayout } from '@strided/layout/internal';
import { backend, type ScalarType } from '../backend/index.js';
import { scalarOf } from './conversion.js';
import type { Region } from './region.js';

const BYTE: ScalarType = { code: 1, bits: 8, swapped: false };

/** Real numbers of one type at the same places in each item. */
interface Part {
  type: ScalarType;
  offset: number;
  /** Their axes within an item. */
  shape: number[];
  strides: number[];
}

/** Each part takes a launch and a wait, so the host does better with records of many fields. */
const MOST_PARTS = 64;

/** Floats of under a byte have two zeros, and vectors of complex numbers are not worth a case. */
function typeToCompare(dtype: DType): ScalarType | undefined {
  const type = dlpackTypeOf(nativeOrderOf(dtype));
  if (type === null || dtype.kind === 'handle') return BYTE;
  const { code, bits, lanes } = type;
  if (lanes === 1) return scalarOf(dtype);
  if (dtype.kind === 'int' || dtype.kind === 'uint') return BYTE;
  return bits < 8 || dtype.kind === 'complex' ? undefined : { code, bits, swapped: false };
}

/** Adds the parts of an item. Gives `false` if the GPU cannot, or should not, compare them. */
function addParts(parts: Part[], dtype: DType, place: Omit<Part, 'type'>): boolean {
  const { offset, shape, strides } = place;
  if (dtype.fields !== null) {
    return dtype.fields.every((field) => {
      const inner = StridedLayout.dense(field.shape, field.dtype.itemsize);
      const within = {
        offset: offset + field.offset,
        shape: [...shape, ...inner.shape],
        strides: [...strides, ...inner.stridesInBytes],
      };
      return inner.volume === 0 || addParts(parts, field.dtype, within);
    });
  }
  const type = typeToCompare(dtype);
  if (type === undefined) return false;
  const size = type.bits / 8;
  parts.push({
    type,
    offset,
    shape: [...shape, dtype.itemsize / size],
    strides: [...strides, size],
  });
  return parts.length <= MOST_PARTS;
}

function regionOfPart(region: Region, { type, offset, shape, strides }: Part): Region {
  const { layout } = region;
  const extents = [...layout.shape, ...shape];
  const isUsed = (_: number, axis: number): boolean => extents[axis] !== 1;
  const part = StridedLayout.fromBytes(
    extents.filter(isUsed),
    [...layout.stridesInBytes, ...strides].filter(isUsed),
    type.bits / 8,
    layout.sliceOffsetInBytes + offset,
  );
  return { ...region, layout: part };
}

/** Whether two regions of one shape and dtype hold equal values; `null` if the host must say. */
export function compareOnGpu(a: Region, b: Region): boolean | null {
  if (!(a.storage.isDeviceAccessible && b.storage.isDeviceAccessible)) return null;
  const parts: Part[] = [];
  if (a.layout.volume === 0 || !addParts(parts, a.dtype, { offset: 0, shape: [], strides: [] }))
    return null;
  for (const part of parts) {
    const isEqual = backend().kernels.compare(
      regionOfPart(a, part),
      regionOfPart(b, part),
      part.type,
    );
    if (isEqual !== true) return isEqual;
  }
  return true;
}
