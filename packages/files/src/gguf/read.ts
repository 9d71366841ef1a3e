/** Finds the tensors in a GGUF file. */

import {
  describe,
  dtype as dtypeOf,
  MAX_AXES,
  type Steps,
  StridedError,
} from '@strided/layout/internal';
import { Cursor } from '../cursor.js';
import { fromBigEndian } from '../edits.js';
import { cutShort, malformed, quoted } from '../errors.js';
import { type Contents, type Format, type Stored, sizeOf } from '../format.js';
import { type Input, readerOfHeader } from '../input.js';
import { MOST_TENSORS } from '../limits.js';
import type { Attribute } from '../types.js';
import { readAttributes, readString } from './attributes.js';
import { decoderOf } from './decoder.js';
import { type Quantisation, typeNumbered } from './types.js';

const USUAL_ALIGNMENT = 32;

/** The fewest bytes that a tensor's entry, and a named value, take in the header. */
const [ENTRY_BYTES, ATTRIBUTE_BYTES] = [24, 13];

/** One tensor, as the header has it. */
interface Entry {
  name: string;
  /** In C order, which is the reverse of the file's. It counts values. */
  shape: number[];
  type: number;
  offset: number;
}

/** Reads up to the first named value. A file for a big-endian machine shows that in its version. */
function* readCounts(cursor: Cursor): Steps<[tensors: number, attributes: number]> {
  yield* cursor.load(24);
  cursor.bytes(4);
  const number = cursor.uint(4);
  cursor.isLittleEndian = number < 2 ** 24 || number % 2 ** 24 !== 0;
  const version = cursor.isLittleEndian ? number : number / 2 ** 24;
  if (version !== 2 && version !== 3)
    throw malformed(
      cursor.label,
      'at byte 4',
      `version ${version} of GGUF is not read; 2 and 3 are`,
    );
  const [tensors, attributes] = [cursor.uint(8), cursor.uint(8)];
  if (tensors > MOST_TENSORS) throw cursor.pastLimit(`${MOST_TENSORS} tensors`);
  if (attributes > MOST_TENSORS) throw cursor.pastLimit(`${MOST_TENSORS} keys`);
  cursor.expect(tensors * ENTRY_BYTES + attributes * ATTRIBUTE_BYTES);
  return [tensors, attributes];
}

function* readEntry(cursor: Cursor): Steps<Entry> {
  cursor.count();
  const name = yield* readString(cursor);
  if (cursor.lacks(4)) yield* cursor.load(4);
  const axes = cursor.uint(4);
  if (axes > MAX_AXES) throw cursor.pastLimit(`${MAX_AXES} axes`);
  if (cursor.lacks(8 * axes + 12)) yield* cursor.load(8 * axes + 12);
  const shape = Array.from({ length: axes }, () => cursor.uint(8)).reverse();
  if (sizeOf(shape.filter(Boolean), 8) > Number.MAX_SAFE_INTEGER)
    throw cursor.malformed(
      `the shape ${describe(shape)} of tensor ${quoted(name)} is too large for any file`,
    );
  return { name, shape, type: cursor.uint(4), offset: cursor.uint(8) };
}

function alignmentOf(label: string, given: Attribute = USUAL_ALIGNMENT): number {
  if (typeof given === 'number' && given >= 1 && 2 ** Math.round(Math.log2(given)) === given)
    return given;
  throw malformed(
    label,
    'in its header',
    `general.alignment must be a power of two, got ${describe(given)}`,
  );
}

/** The bytes of a tensor whose rows are whole blocks; else 0, and it fails when it is asked for. */
function bytesOf({ shape, type: number }: Entry): number {
  const type = typeNumbered(number);
  const volume = Number(sizeOf(shape, 1));
  if (typeof type === 'string') return volume * dtypeOf(type).itemsize;
  return type && (shape.at(-1) ?? 1) % type.values === 0 ? (volume / type.values) * type.bytes : 0;
}

function storedBlocks(
  what: string,
  { shape }: Entry,
  type: Quantisation,
  position: number,
  isLittleEndian: boolean,
): Stored {
  const blocks = (shape.at(-1) ?? 1) / type.values;
  if (!Number.isInteger(blocks)) {
    const cause = `the rows of shape ${describe(shape)} are no whole number of ${type.name} blocks, which have ${type.values} values`;
    throw malformed(what, 'in the header', cause);
  }
  const dtype = dtypeOf(`V${type.bytes}`);
  return {
    info: { dtype, shape: shape.with(-1, blocks), storedAs: type.name, valueShape: shape },
    place: { position },
    decoder: () => decoderOf(what, type, isLittleEndian),
  };
}

function storedOf(label: string, entry: Entry, position: number, isLittleEndian: boolean): Stored {
  const [what, type] = [`tensor ${quoted(entry.name)} of ${label}`, typeNumbered(entry.type)];
  if (type === undefined)
    throw new StridedError(
      'ERR_DTYPE',
      `${what} has the GGUF type ${entry.type}, which is unknown`,
    );
  if (typeof type !== 'string') return storedBlocks(what, entry, type, position, isLittleEndian);
  const dtype = dtypeOf(type);
  const place = isLittleEndian ? { position } : fromBigEndian({ position }, bytesOf(entry), dtype);
  return { info: { dtype, shape: entry.shape }, place };
}

function* read(source: Input): Steps<Contents> {
  const { label, size } = source;
  const cursor = new Cursor(label, size, readerOfHeader(source, 0));
  const [tensorCount, attributeCount] = yield* readCounts(cursor);
  const attributes = yield* readAttributes(cursor, attributeCount);
  const entries: Entry[] = [];
  while (entries.length < tensorCount) entries.push(yield* readEntry(cursor));
  const alignment = alignmentOf(label, attributes['general.alignment']);
  const dataStart = Math.ceil(cursor.position / alignment) * alignment;
  const { isLittleEndian } = cursor;
  const tensors = new Map<string, () => Stored>();
  for (const entry of entries) {
    const { name, offset } = entry;
    const end = dataStart + offset + bytesOf(entry);
    if (tensors.has(name))
      throw malformed(label, 'in its header', `tensor ${quoted(name)} is there twice`);
    if (end > size) throw cutShort(label, size, `tensor ${quoted(name)}`, end);
    tensors.set(name, () => storedOf(label, entry, dataStart + offset, isLittleEndian));
  }
  return { tensors, attributes };
}

/** The format of llama.cpp. */
export const GGUF: Format = {
  name: 'a GGUF file',
  opener: 'openTensors',
  endings: ['.gguf'],
  modelName: 'model.gguf',
  matches: (start) => start.startsWith('GGUF'),
  read,
};
