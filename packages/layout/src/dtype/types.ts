/** A complex number, as elements of the complex dtypes are read and written. */
export interface Complex {
  re: number;
  im: number;
}

/** `Float16Array` in a program whose `lib` has it, and else `Otherwise`. */
type Float16ArrayOr<Otherwise> = typeof globalThis extends { Float16Array: { prototype: infer A } }
  ? A
  : Otherwise;

/** A `Float16Array`, which has the same methods as a `Float32Array`. */
type Halves = Float16ArrayOr<Omit<Float32Array, typeof Symbol.toStringTag>>;

/** Any typed array that a dtype maps to, or that maps to a dtype. */
export type TypedArray =
  | Int8Array
  | Uint8Array
  | Uint8ClampedArray
  | Int16Array
  | Uint16Array
  | Int32Array
  | Uint32Array
  | BigInt64Array
  | BigUint64Array
  | Float16ArrayOr<never>
  | Float32Array
  | Float64Array;

/** The constructor of a typed array. */
export interface TypedArrayType<A extends TypedArray = TypedArray> {
  new (length: number): A;
  new (buffer: ArrayBufferLike, byteOffset?: number, length?: number): A;
  readonly BYTES_PER_ELEMENT: number;
  readonly name: string;
}

type Float8Name = `float8_${
  | 'e3m4'
  | 'e4m3'
  | 'e4m3b11fnuz'
  | 'e4m3fn'
  | 'e4m3fnuz'
  | 'e5m2'
  | 'e5m2fnuz'
  | 'e8m0fnu'}`;

/** The typed array and the element value of each scalar. */
interface Scalars extends Record<Float8Name, [never, number]> {
  bool: [Uint8Array, boolean];
  int8: [Int8Array, number];
  int16: [Int16Array, number];
  int32: [Int32Array, number];
  int64: [BigInt64Array, bigint];
  uint8: [Uint8Array, number];
  uint16: [Uint16Array, number];
  uint32: [Uint32Array, number];
  uint64: [BigUint64Array, bigint];
  float16: [Halves, number];
  bfloat16: [never, number];
  float32: [Float32Array, number];
  float64: [Float64Array, number];
  complex32: [Halves, Complex];
  bcomplex32: [never, Complex];
  complex64: [Float32Array, Complex];
  complex128: [Float64Array, Complex];
}

/** Scalars narrower than a byte, which exist only as the lanes of a vector. */
type PackedName =
  'float4_e2m1fn' | 'float6_e2m3fn' | 'float6_e3m2fn' | `${'' | 'u'}int${1 | 2 | 4}`;

type Lanes = Scalars & Record<PackedName, [never, number]>;

/** The name of a dtype: a scalar, or a vector of scalars such as `float4_e2m1fn_x2`. */
export type DTypeName = keyof Scalars | `${keyof Lanes}_x${number}`;

/** The value of an element of any dtype. */
export type ElementValue =
  | number
  | bigint
  | boolean
  | string
  | Complex
  | Uint8Array
  | ElementValue[]
  | { [field: string]: ElementValue };

/** The typed array that holds elements of the dtype named `N`; `never` if there is none. */
export type TypedArrayOf<N extends string> = N extends keyof Scalars
  ? Scalars[N][0]
  : N extends `${infer Lane extends keyof Lanes}_x${number}`
    ? Lanes[Lane][0]
    : TypedArray;

/** The value of one element of the dtype named `N`. */
export type ValueOf<N extends string> = N extends keyof Scalars
  ? Scalars[N][1]
  : N extends `${infer Lane extends keyof Lanes}_x${number}`
    ? Lanes[Lane][1][]
    : ElementValue;

interface NamesByTag {
  Int8Array: 'int8';
  Int16Array: 'int16';
  Int32Array: 'int32';
  BigInt64Array: 'int64';
  Uint16Array: 'uint16';
  Uint32Array: 'uint32';
  BigUint64Array: 'uint64';
  Float16Array: 'float16';
  Float32Array: 'float32';
  Float64Array: 'float64';
}

/** The dtype name of a typed array's elements. Plain bytes are `uint8`. */
export type DTypeNameOfArray<A> = A extends {
  readonly [Symbol.toStringTag]: infer Tag extends keyof NamesByTag;
}
  ? NamesByTag[Tag]
  : A extends Uint8Array | Uint8ClampedArray | ArrayBufferLike | DataView
    ? 'uint8'
    : string;
