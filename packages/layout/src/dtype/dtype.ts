import { INSPECT } from '../describe.js';
import { StridedError } from '../errors.js';
import { classOfOtherCopy, markClass } from '../installed-copies.js';
import { arrayTypeOf, type Scalar, type ScalarKind } from './scalars.js';
import type { DTypeName, TypedArrayType } from './types.js';

/** What sort of value a dtype holds. For a vector, the sort of its lanes. */
export type DTypeKind = ScalarKind | 'text' | 'date' | 'duration' | 'record' | 'opaque';

/** One field of a record. */
export interface Field {
  readonly name: string;
  readonly dtype: DType;
  /** Bytes from the start of the record. */
  readonly offset: number;
  /** The shape of a sub-array field; `[]` for a single value. */
  readonly shape: readonly number[];
}

/** One field of a record, in NumPy's list form: name (or title and name), dtype, sub-array shape. */
export type FieldTuple = readonly [
  name: string | readonly [title: string, name: string],
  dtype: DTypeLike,
  shape?: number | readonly number[],
];

/** A record with explicit offsets. A field without one follows the field before it. */
export interface RecordSpec {
  readonly fields: readonly {
    readonly name: string;
    readonly dtype: DTypeLike;
    readonly offset?: number;
    readonly shape?: number | readonly number[];
  }[];
  readonly itemsize?: number;
}

/** Whatever names a dtype: a name, a NumPy typestr, a list of fields, a record spec or a `DType`. */
export type DTypeLike = DTypeName | (string & {}) | DType | readonly FieldTuple[] | RecordSpec;

/**
 * `S`, unless it is a string literal that names no dtype, which the compiler then holds against the
 * names. The test is in two steps so that an `S` which is itself a type parameter passes: TypeScript takes `Misspelt` of one to be `never`.
 */
export type DTypeOption<S> = [Misspelt<S>] extends [never] ? S : DTypeName;

// biome-ignore lint/suspicious/noExplicitAny: only a branch of `any` is left out of a constraint.
type Misspelt<S> = [UnknownLiteral<S>] extends [never] ? never : any;

/** A record keyed by `string` or by a pattern has no key that it must have. */
type UnknownLiteral<S> = S extends Spelling
  ? never
  : Record<never, never> extends Record<S & string, 1>
    ? never
    : S;

type Spelling =
  | DTypeName
  | `handle${number}${string}`
  | `${'' | '<' | '>' | '|' | '='}${'b' | 'i' | 'u' | 'f' | 'c' | 'm' | 'M' | 'S' | 'U' | 'V'}${number}${'' | `[${string}]`}`
  | object;

/** The name of the dtype that `S` gives; `string` when only the running program can tell. */
export type DTypeNameOf<S extends DTypeLike> =
  S extends DType<infer N> ? N : S extends DTypeName ? S : string;

/** DLPack's `DLDataType`. */
export interface DLPackType {
  readonly code: number;
  readonly bits: number;
  readonly lanes: number;
}

/** What defines a dtype. */
export interface Definition {
  name: string;
  kind: DTypeKind;
  itemsize: number;
  alignment: number;
  typestr: string;
  scalar?: Scalar;
  lanes?: number;
  isByteSwapped?: boolean;
  fields?: readonly Field[];
}

const KEY = Symbol();

/** The dtype for a definition that has been validated. */
export function defineDType(definition: Definition): DType {
  return new (DType as unknown as new (key: symbol, from: Definition) => DType)(KEY, definition);
}

/** Whether `value` is a dtype of any installed copy. Of another's, use only what is public. */
export function isAnyDType(value: unknown): value is DType {
  return value instanceof DType || classOfOtherCopy(value) === 'DType';
}

function fieldText({ name, dtype, offset, shape }: Field): string {
  return `${name}: ${dtype}${shape.length > 0 ? `[${shape.join(', ')}]` : ''} @${offset}`;
}

function sameField(a: Field, b: Field): boolean {
  return (
    a.name === b.name &&
    a.offset === b.offset &&
    a.shape.join() === b.shape.join() &&
    a.dtype.equals(b.dtype)
  );
}

/**
 * The type of one element: how many bytes it has and what they mean. Immutable; made by `dtype()`.
 * Named dtypes exist once, so `===` compares them. Use `equals` for the others.
 */
export class DType<N extends string = string> {
  /** `'float32'` and the like; `'record'` for a record; the typestr for any other. */
  readonly name: N;
  /** The sort of value. */
  readonly kind: DTypeKind;
  /** The bytes in one element. */
  readonly itemsize: number;
  /** The alignment that a C compiler gives it; 1 for a packed record. */
  readonly alignment: number;
  /** NumPy's typestr. A type that NumPy lacks is raw bytes (`V`), never another number type. */
  readonly typestr: string;
  /** The values in one element: 1 unless it is a vector. */
  readonly lanes: number;
  /** Whether it is big-endian. Each field of a record has its own order. */
  readonly isByteSwapped: boolean;
  /** The fields of a record, else null. */
  readonly fields: readonly Field[] | null;
  /** @internal The type of each lane, or of a date's count; null for records, text and opaque types. */
  readonly scalar: Scalar | null;
  /** @internal */
  readonly dlpack: DLPackType | null;
  /** @internal */
  readonly arrayType: TypedArrayType;
  #text: string | undefined;

  static {
    markClass(DType, 'DType');
  }

  private constructor(key: symbol, from: Definition) {
    if (key !== KEY) {
      throw new StridedError('ERR_ARGUMENT', "DType cannot be constructed; call dtype('float32')");
    }
    const { scalar = null, lanes = 1, isByteSwapped = false } = from;
    this.name = from.name as N;
    this.kind = from.kind;
    this.itemsize = from.itemsize;
    this.alignment = from.alignment;
    this.typestr = from.typestr;
    this.lanes = lanes;
    this.isByteSwapped = isByteSwapped;
    this.fields = from.fields ?? null;
    this.scalar = scalar;
    this.dlpack =
      scalar?.kind !== from.kind || isByteSwapped
        ? null
        : Object.freeze({ code: scalar.code, bits: scalar.bits, lanes });
    this.arrayType = scalar === null ? Uint8Array : arrayTypeOf(scalar);
    Object.freeze(this);
  }

  /**
   * Whether `other` is a dtype that gives the same bytes the same meaning. It never throws.
   *
   * @example
   * ```ts
   * console.log(dtype('<f4').equals(dtype('float32')), dtype('>f4').equals(dtype('float32'))); // true false
   * ```
   */
  equals(other: unknown): boolean {
    if (this === other) return true;
    if (!isAnyDType(other) || this.name !== other.name) return false;
    const mine = this.fields ?? [];
    const theirs = other.fields ?? [];
    return (
      this.itemsize === other.itemsize &&
      mine.length === theirs.length &&
      mine.every((field, i) => sameField(field, theirs[i]))
    );
  }

  /**
   * Plain data from which `dtype()` makes an equal dtype, for JSON and `postMessage`. It never
   * throws.
   *
   * @example
   * ```ts
   * console.log(JSON.stringify(dtype('<f4'))); // "float32"
   * ```
   */
  toJSON(): string | RecordSpec {
    if (this.fields === null) return this.name;
    const fields = this.fields.map((field) => ({ ...field, dtype: field.dtype.toJSON() }));
    return { fields, itemsize: this.itemsize };
  }

  /**
   * The name; for a record, its fields with their offsets, and its size. It never throws.
   *
   * @example
   * ```ts
   * console.log(`${dtype('<i2')}`); // int16
   * ```
   */
  toString(): string {
    if (this.fields === null) return this.name;
    this.#text ??= `{ ${this.fields.map(fieldText).join(', ')}; itemsize ${this.itemsize} }`;
    return this.#text;
  }

  /** @internal */
  [INSPECT](): string {
    return `dtype(${this})`;
  }
}

/** The DLPack type; null for all but numbers in native order, which are all that DLPack can express. */
export function dlpackTypeOf(dtype: DType): DLPackType | null {
  return dtype.dlpack;
}

/** The type of each real number in an element, such as `float16` for `complex32`; null if it has none. */
export function realScalarOf(dtype: DType): Scalar | null {
  return dtype.scalar?.part ?? dtype.scalar;
}

/** The typed array for the elements or lanes in native order; for small floats, that of their bits. */
export function typedArrayTypeOf(dtype: DType): TypedArrayType {
  return dtype.arrayType;
}
