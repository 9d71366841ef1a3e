/** Writes arrays as a safetensors file. */

import {
  type DType,
  describe,
  nativeOrderOf,
  newBytes,
  StridedError,
} from '@strided/layout/internal';
import { quoted } from '../errors.js';
import { dataOf } from '../input.js';
import { LONGEST_DIRECTORY } from '../limits.js';
import type { Content } from '../write/content.js';
import { bytesIn, type Savable } from '../write/savable.js';
import { nameOf } from './dtypes.js';
import { METADATA } from './read.js';

/** A copy of a `metadata` option. */
export function checkedMetadata(metadata: unknown): Record<string, string> | undefined {
  if (metadata === undefined) return undefined;
  const isText = (value: unknown): boolean => typeof value === 'string' && value.isWellFormed();
  if (Object.prototype.toString.call(metadata) !== '[object Object]') {
    throw new StridedError(
      'ERR_ARGUMENT',
      `metadata must be an object of strings, got ${describe(metadata)}`,
    );
  }
  const entries = Object.entries(metadata as object);
  const odd = entries.find((entry) => !entry.every(isText));
  if (odd !== undefined) {
    throw new StridedError(
      'ERR_ARGUMENT',
      `metadata must be well-formed strings, but ${quoted(odd[0])} is ${describe(odd[1])}`,
    );
  }
  return Object.fromEntries(entries);
}

function headerOf(entries: string[]): Uint8Array {
  const tooLong = (): Error =>
    new StridedError(
      'ERR_ARGUMENT',
      `these names and metadata are past the limit of ${LONGEST_DIRECTORY} bytes of header`,
    );
  if (entries.reduce((length, entry) => length + entry.length, 0) > LONGEST_DIRECTORY)
    throw tooLong();
  const json = new TextEncoder().encode(`{${entries.join(',')}}`);
  const length = Math.ceil(json.length / 8) * 8;
  if (length > LONGEST_DIRECTORY) throw tooLong();
  const header = newBytes(8 + length).fill(' '.charCodeAt(0));
  dataOf(header).setBigUint64(0, BigInt(length), true);
  header.set(json, 8);
  return header;
}

/** The widest dtypes come first, so that each tensor is aligned though there are no gaps. */
export function safetensorsContent(
  arrays: ReadonlyMap<string, Savable>,
  metadata: Record<string, string> | undefined,
): Content {
  if (arrays.has(METADATA))
    throw new StridedError('ERR_ARGUMENT', `safetensors keeps the name ${METADATA} for itself`);
  const ordered = [...arrays].sort(
    ([, a], [, b]) => b.dtype.alignment - a.dtype.alignment || b.dtype.itemsize - a.dtype.itemsize,
  );
  const names = new Map<DType, string | undefined>();
  const entries = metadata ? [`"${METADATA}":${JSON.stringify(metadata)}`] : [];
  let end = 0;
  for (const [name, array] of ordered) {
    const { dtype, shape } = array;
    if (!names.has(dtype)) names.set(dtype, nameOf(dtype));
    if (names.get(dtype) === undefined) {
      throw new StridedError(
        'ERR_DTYPE',
        `cannot save ${quoted(name)}, as safetensors has no name for ${dtype}; cast it to another dtype`,
      );
    }
    const counts =
      dtype.lanes === 1 ? shape : [...shape.slice(0, -1), (shape.at(-1) ?? 1) * dtype.lanes];
    const fields = {
      dtype: names.get(dtype),
      shape: counts,
      data_offsets: [end, end + bytesIn(array)],
    };
    entries.push(`${JSON.stringify(name)}:${JSON.stringify(fields)}`);
    end = fields.data_offsets[1];
  }
  return {
    header: headerOf(entries),
    arrays: ordered.map(([, array]) => ({ ...array, dtype: nativeOrderOf(array.dtype) })),
  };
}
