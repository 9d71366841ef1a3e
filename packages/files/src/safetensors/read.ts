/** Finds the tensors in a safetensors file. */

import { type DType, describe, MAX_AXES, type Steps, StridedError } from '@strided/layout/internal';
import { cutShort, malformed, pastLimit, quoted } from '../errors.js';
import { type Contents, type Format, isCounts, type Stored, sizeOf } from '../format.js';
import { bytesAt, dataOf, type Input } from '../input.js';
import { LONGEST_DIRECTORY, LONGEST_UNCHECKED_HEADER, MOST_TENSORS } from '../limits.js';
import { latin1 } from '../text.js';
import { dtypeNamed } from './dtypes.js';
import { isJsonObject, readObject } from './json.js';

/** The key of the header that is no tensor. */
export const METADATA = '__metadata__';

interface Entry {
  name: string;
  dtype: DType;
  /** It counts values, of which an element may hold several. */
  shape: number[];
  start: number;
  end: number;
}

function entryOf(label: string, name: string, fields: unknown): Entry {
  const refuse = (cause: string): Error =>
    malformed(label, `in the header of tensor ${quoted(name)}`, cause);
  if (!isJsonObject(fields)) throw refuse(`expected an object, got ${describe(fields)}`);
  const { shape, data_offsets: offsets } = fields;
  const dtype = dtypeNamed(fields.dtype);
  if (dtype === undefined) throw refuse(`the dtype ${describe(fields.dtype)} is unknown`);
  if (!isCounts(shape))
    throw refuse(`shape must be up to ${MAX_AXES} integers from 0 to 2^53, got ${describe(shape)}`);
  if (!isCounts(offsets) || offsets.length !== 2)
    throw refuse(`data_offsets must be two integers from 0 to 2^53, got ${describe(offsets)}`);
  const [start, end] = offsets;
  if (sizeOf(shape, dtype.itemsize) !== BigInt(end - start) * BigInt(dtype.lanes)) {
    throw refuse(
      `${fields.dtype} of shape ${describe(shape)} does not take the ${end - start} bytes that data_offsets give it`,
    );
  }
  if (start === end && sizeOf(shape.filter(Boolean), dtype.itemsize) > Number.MAX_SAFE_INTEGER) {
    throw refuse(`shape ${describe(shape)} spans 2^53 bytes or more`);
  }
  return { name, dtype, shape, start, end };
}

function metadataOf(label: string, given: unknown): Record<string, string> {
  const metadata = given ?? {};
  if (
    isJsonObject(metadata) &&
    Object.values(metadata).every((value) => typeof value === 'string')
  ) {
    return metadata as Record<string, string>;
  }
  throw malformed(label, `in its ${METADATA}`, 'expected an object of strings');
}

function storedOf(label: string, { name, dtype, shape, start }: Entry, dataStart: number): Stored {
  const last = (shape.at(-1) ?? 1) / dtype.lanes;
  if (!Number.isInteger(last)) {
    const message = `tensor ${quoted(name)} of ${label} has shape ${describe(shape)}, whose rows are no whole number of ${dtype}`;
    throw new StridedError('ERR_DTYPE', message);
  }
  const info = { dtype, shape: dtype.lanes === 1 ? shape : shape.with(-1, last) };
  return { info, place: { position: dataStart + start } };
}

/**
 * Parsing tens of megabytes takes seconds. Strided and the format's own library list the tensors in
 * the order of their data, so a header that long is first held to the size of its file.
 */
function* checkEnding(source: Input, end: number): Steps<void> {
  const ending = latin1(yield* bytesAt(source, end - 64, 64, 'its header'));
  // With no tensors, it ends with its metadata.
  const [found, dataSize = 0] = /(?:"data_offsets":\[\d+,(\d+)\]|")\}\} *$/.exec(ending) ?? [];
  if (found !== undefined && end + Number(dataSize) === source.size) return;
  const limit = `${LONGEST_UNCHECKED_HEADER} bytes, for one whose last tensor does not end the file`;
  throw pastLimit(source.label, 'in its header', limit);
}

function* readHeader(source: Input): Steps<[header: Record<string, unknown>, end: number]> {
  const length = Number(dataOf(yield* bytesAt(source, 0, 8, 'its header')).getBigUint64(0, true));
  if (length > LONGEST_UNCHECKED_HEADER && length <= LONGEST_DIRECTORY)
    yield* checkEnding(source, 8 + length);
  return [yield* readObject(source, 8, length, 'in its header'), 8 + length];
}

/** As the format demands, the tensors fill the file with no gap and no overlap. */
function* read(source: Input): Steps<Contents> {
  const { label, size } = source;
  const [header, dataStart] = yield* readHeader(source);
  const names = Object.keys(header).filter((name) => name !== METADATA);
  if (names.length > MOST_TENSORS)
    throw pastLimit(label, 'in its header', `${MOST_TENSORS} tensors`);
  const entries = names.map((name) => entryOf(label, name, header[name]));
  entries.sort((a, b) => a.start - b.start || a.end - b.end);
  const tensors = new Map<string, () => Stored>();
  let end = dataStart;
  for (const entry of entries) {
    if (dataStart + entry.start !== end) {
      const fault =
        dataStart + entry.start < end ? 'overlaps the tensor before it' : 'leaves a gap';
      throw malformed(
        label,
        `at byte ${end}`,
        `tensor ${quoted(entry.name)}, at byte ${dataStart + entry.start}, ${fault}`,
      );
    }
    end = dataStart + entry.end;
    if (end > size) throw cutShort(label, size, `tensor ${quoted(entry.name)}`, end);
    tensors.set(entry.name, () => storedOf(label, entry, dataStart));
  }
  if (end < size)
    throw malformed(label, `at byte ${end}`, `${size - end} bytes follow the last tensor`);
  return { tensors, attributes: metadataOf(label, header[METADATA]) };
}

/** Hugging Face's format. */
export const SAFETENSORS: Format = {
  name: 'a safetensors file',
  opener: 'openSafetensors',
  endings: ['.safetensors'],
  modelName: 'model.safetensors',
  matches: (start) => /^.{4}\0{4}\s*\{/s.test(start),
  read,
};
