/** What a format tells of a file. `formats.ts` lists them. */

import { MAX_AXES, type Steps, type StridedLayout } from '@strided/layout/internal';
import type { StridedMemoryView } from '@strided/memoryview';
import type { Input, Reader } from './input.js';
import type { Attribute, TensorInfo } from './types.js';

/** A kind of file. */
export interface Format {
  /** For messages, such as `a .npy file`. */
  readonly name: string;
  /** The function that a message recommends. */
  readonly opener: string;
  /** How the names of such files end. */
  readonly endings: readonly string[];
  /** For a format of models, which a folder or an index can stand for: the name that comes first. */
  readonly modelName?: string;
  /** How much to ask a server for at first, if more than most headers need. */
  readonly ahead?: number;
  /** Whether a file is one, given its first 64 bytes as Latin-1. */
  matches(start: string, source: Input): boolean | Steps<boolean>;
  /** Reads the list of tensors, and checks it against the file. */
  read(source: Input): Steps<Contents>;
}

/** What a format finds in a file. */
export interface Contents {
  /** Finding one tensor may take more reading, and may fail, which leaves the others readable. */
  readonly tensors: ReadonlyMap<string, () => Stored | Steps<Stored>>;
  /** Whether that reading is ever needed. From a server, it is then all done as the file opens. */
  readonly hasMoreHeaders?: boolean;
  readonly attributes?: Record<string, Attribute>;
}

/** A tensor whose header has been checked against its file. */
export interface Stored {
  readonly info: TensorInfo;
  /** How its items lie, if not densely in C order. No stride is negative, and there is no offset. */
  readonly layout?: StridedLayout;
  readonly place: Place | Search;
  /** For dense blocks that stand for values. It throws if they cannot be decoded. */
  decoder?(): Decoder;
}

/** Where a tensor's bytes are. It has one of these, or both. */
export interface Place {
  /** Where they start, if they lie there just as they are wanted. */
  readonly position?: number;
  /** Reads them from the first, to unpack, change or check them. */
  reader?(source: Input): Reader;
}

/** A place that only a small header before the tensor tells. */
export interface Search {
  /** Where that header starts, and how far after that the tensor usually has begun. */
  readonly from: number;
  readonly within: number;
  find(source: Input): Steps<Place>;
}

/** Turns blocks into float32. */
export interface Decoder {
  /** The values in a block. */
  readonly values: number;
  /** Both arrays are dense, and in host memory. */
  decode(values: StridedMemoryView, blocks: StridedMemoryView): Steps<void>;
}

/** Whether a format's answer is yet to be worked out. */
export function isSteps<T>(answer: T | Steps<T>): answer is Steps<T> {
  return typeof (answer as Steps<T>).next === 'function';
}

/** Whether a value from a header is an integer from 0 to 2^53. */
export function isCount(value: unknown): value is number {
  return Number.isSafeInteger(value) && (value as number) >= 0;
}

/** Whether it is a list of those, no longer than a shape may be. */
export function isCounts(list: unknown): list is number[] {
  return Array.isArray(list) && list.length <= MAX_AXES && list.every(isCount);
}

/** The bytes in a dense array, exactly, for any extents. */
export function sizeOf(shape: readonly number[], itemsize: number): bigint {
  return shape.reduce((size, extent) => size * BigInt(extent), BigInt(itemsize));
}
