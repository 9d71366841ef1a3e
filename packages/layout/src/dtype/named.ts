import { describe } from '../describe.js';
import { StridedError } from '../errors.js';
import { type DType, defineDType } from './dtype.js';
import { type Scalar, scalarOfDLPack, scalarTable } from './scalars.js';

/** DLPack counts lanes in 16 bits. */
const MAX_LANES = 0xffff;

/** Every numeric dtype made so far, by name and by each typestr that has been used for it. */
export const interned: Map<string, DType> = /* @__PURE__ */ new Map();

/** The one dtype with these lanes and this byte order. Native order is little-endian. */
export function numericDType(scalar: Scalar, lanes: number, swapped: boolean): DType {
  const itemsize = (scalar.bits * lanes) / 8;
  if (!Number.isInteger(itemsize)) {
    const remedy = `${scalar.name}_x${8 / (scalar.bits & -scalar.bits)}`;
    throw new StridedError(
      'ERR_DTYPE',
      `${lanes} x ${scalar.name} is not a whole number of bytes; use a vector such as ${remedy}`,
    );
  }
  const order = swapped ? '>' : itemsize === 1 || lanes > 1 ? '|' : '<';
  const typestr = `${order}${lanes > 1 ? 'V' : scalar.letter}${itemsize}`;
  const name = swapped ? typestr : lanes > 1 ? `${scalar.name}_x${lanes}` : scalar.name;
  let dtype = interned.get(name);
  if (dtype === undefined) {
    const { kind } = scalar;
    const alignment = Math.ceil((scalar.part ?? scalar).bits / 8);
    const isByteSwapped = swapped;
    dtype = defineDType({ name, kind, itemsize, alignment, typestr, scalar, lanes, isByteSwapped });
    interned.set(name, dtype);
  }
  return dtype;
}

/** The dtype called `name`, if there is one. */
export function namedDType(name: string): DType | undefined {
  const vector = /^(\w+)_x([2-9]|[1-9]\d{1,4})$/.exec(name);
  const scalar = scalarTable().get(vector === null ? name : vector[1]);
  const lanes = vector === null ? 1 : Number(vector[2]);
  return scalar === undefined || lanes > MAX_LANES ? undefined : numericDType(scalar, lanes, false);
}

const byDLPackType: Map<number, DType> = /* @__PURE__ */ new Map();

function findDLPackType(code: number, bits: number, lanes: number): DType {
  const scalar = scalarOfDLPack(code, bits);
  if (scalar !== undefined && Number.isInteger(lanes) && lanes >= 1 && lanes <= MAX_LANES)
    return numericDType(scalar, lanes, false);
  throw new StridedError(
    'ERR_DTYPE',
    `unknown DLPack dtype: code ${describe(code)}, bits ${describe(bits)}, lanes ${describe(lanes)}; convert the tensor to a supported dtype first`,
  );
}

/** The dtype of a DLPack `DLDataType`. */
export function dtypeFromDLPack(code: number, bits: number, lanes: number): DType {
  const key = (lanes << 16) | (bits << 8) | code;
  const known = byDLPackType.get(key);
  // Numbers outside their fields can collide in the key, so a hit is confirmed.
  const type = known?.dlpack;
  if (type?.code === code && type.bits === bits && type.lanes === lanes) return known as DType;
  const dtype = findDLPackType(code, bits, lanes);
  byDLPackType.set(key, dtype);
  return dtype;
}

/** Reads the engine's own record of an array's type, which no property of the array can fake. */
const typedArrayTag = Object.getOwnPropertyDescriptor(
  Object.getPrototypeOf(Uint8Array.prototype),
  Symbol.toStringTag,
)?.get as (this: unknown) => string | undefined;

const byTag: Record<string, DType | undefined> = {};

function dtypeOfTag(tag: string): DType | undefined {
  const dtype = namedDType(tag.replace(/Big|Clamped|Array/g, '').toLowerCase());
  byTag[tag] = dtype;
  return dtype;
}

/** The dtype of a typed array from any realm; undefined for anything else, `DataView` included. */
export function dtypeOfTypedArray(array: unknown): DType | undefined {
  const tag = typedArrayTag.call(array);
  return tag === undefined ? undefined : (byTag[tag] ?? dtypeOfTag(tag));
}
