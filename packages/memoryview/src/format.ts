/** Prints an array as NumPy does: all of a small one, and the corners of a large one. */

import type { Region } from '@strided/buffer/internal/transfer';
import {
  byteOffsetOf,
  byteStridesOf,
  type Complex,
  type DType,
  dtype as dtypeOf,
  type ElementValue,
  StridedLayout,
  trustedLayout,
} from '@strided/layout/internal';
import { isTime } from './convert.js';
import { getElement } from './elements.js';

/** An array with more elements than this shows only the ends of its axes. */
const MOST_IN_FULL = 100;
const AT_EACH_END = 3;

/** However many axes there are, no more elements than this are read. */
const MOST_SHOWN = 216;
const LONGEST_ELEMENT = 80;
const LONGEST_DTYPE = 2000;

/** Marks the elements left out of an axis. */
const GAP = -1;

/** The count that NumPy keeps for a missing date or duration. */
const NOT_A_TIME = -(2n ** 63n);

type Tree = string | Tree[];

/** The fewest digits that read back as the same float32, as NumPy prints. */
function formatNumber(value: number, isDouble: boolean): string {
  if (Object.is(value, -0)) return '-0';
  if (Number.isInteger(value) || !Number.isFinite(value)) return String(value);
  let digits = isDouble ? 8 : 1;
  while (digits < 8 && Math.fround(Number(value.toPrecision(digits))) !== value) digits++;
  return String(Number(value.toPrecision(digits)));
}

function formatScalar(value: ElementValue, dtype: DType): string {
  const width = dtype.itemsize / dtype.lanes;
  if (typeof value === 'number') return formatNumber(value, width > 4);
  if (value === NOT_A_TIME && isTime(dtype)) return 'NaT';
  if (typeof value !== 'object') return String(value);
  if (Array.isArray(value)) {
    const lanes = value.slice(0, LONGEST_ELEMENT).map((lane) => formatScalar(lane, dtype));
    return `[${lanes.join(', ')}]`;
  }
  const parts = value as Complex;
  const [re, im] = [parts.re, parts.im].map((part) => formatNumber(part, width > 8));
  return `${re}${im.startsWith('-') ? '' : '+'}${im}j`;
}

function hex(byte: number): string {
  return byte.toString(16).padStart(2, '0');
}

function quoted(text: string): string {
  const escaped = JSON.stringify(text).slice(1, -1);
  return `'${escaped.replaceAll('\\"', '"').replaceAll("'", "\\'")}'`;
}

/** As Python writes bytes, without the zeros that pad them. */
function formatByteString(bytes: number[]): string {
  const shown = bytes.slice(0, bytes.findLastIndex((byte) => byte !== 0) + 1);
  const letters = shown.map((byte) =>
    byte >= 0x20 && byte < 0x7f
      ? quoted(String.fromCharCode(byte)).slice(1, -1)
      : `\\x${hex(byte)}`,
  );
  return `b'${letters.join('')}'`;
}

/** Writes `count` entries between two brackets, and stops once there is no more `room`. */
function formatList(
  [open, close]: string,
  count: number,
  room: number,
  entry: (at: number, room: number) => string,
): string {
  let text = open;
  for (let at = 0; at < count && text.length <= room; at++) {
    if (at > 0) text += ', ';
    text += entry(at, room - text.length);
  }
  return text + close;
}

/** Reads no more of an element than fills `room`, since one can be gigabytes. */
function formatElement(region: Region, dtype: DType, offset: number, room: number): string {
  const read = (type: DType): ElementValue => {
    const layout = trustedLayout([], [], type.itemsize, offset);
    return getElement({ ...region, layout, dtype: type }, []);
  };
  const { fields } = dtype;
  if (dtype.kind === 'text') {
    const length = Math.min(dtype.itemsize / 4, LONGEST_ELEMENT);
    if (length === 0) return quoted('');
    return quoted(read(dtypeOf(`${dtype.typestr.slice(0, 2)}${length}`)) as string);
  }
  if (dtype.kind === 'opaque') {
    const size = Math.min(dtype.itemsize, LONGEST_ELEMENT);
    const start = size === 0 ? [] : [...(read(dtypeOf(`|V${size}`)) as Uint8Array)];
    return dtype.typestr[1] === 'S' ? formatByteString(start) : `0x${start.map(hex).join('')}`;
  }
  if (fields === null) return formatScalar(read(dtype), dtype);
  return formatList('()', fields.length, room, (position, left) => {
    const { dtype: inner, shape, offset: within } = fields[position];
    const strides = byteStridesOf(StridedLayout.dense(shape, Math.max(inner.itemsize, 1)));
    const level = (axis: number, at: number, rest: number): string =>
      axis === shape.length
        ? formatElement(region, inner, at, rest)
        : formatList('[]', shape[axis], rest, (i, less) =>
            level(axis + 1, at + i * strides[axis], less),
          );
    return level(0, offset + within, left);
  });
}

function clipped(text: string, length: number): string {
  return text.length > length ? `${text.slice(0, length)}...` : text;
}

function indicesShown(extent: number, isLarge: boolean): number[] {
  if (!isLarge || extent <= 2 * AT_EACH_END) return Array.from({ length: extent }, (_, at) => at);
  const start = indicesShown(AT_EACH_END, false);
  return [...start, GAP, ...start.map((at) => extent - AT_EACH_END + at)];
}

function formatValues(region: Region): string {
  const { shape, volume } = region.layout;
  if (volume === 0) return '[]';
  const texts: string[] = [];
  const read = (index: number[]): Tree => {
    if (index.length === shape.length) {
      const at = byteOffsetOf(region.layout, index);
      texts.push(
        clipped(formatElement(region, region.dtype, at, LONGEST_ELEMENT), LONGEST_ELEMENT),
      );
      return texts[texts.length - 1];
    }
    const entries: Tree[] = [];
    for (const at of indicesShown(shape[index.length], volume > MOST_IN_FULL)) {
      if (texts.length >= MOST_SHOWN) return [...entries, ''];
      entries.push(at === GAP ? '' : read([...index, at]));
    }
    return entries;
  };
  const tree = read([]);
  const width = Math.max(...texts.map((text) => text.length));
  const write = (node: Tree, depth: number): string => {
    if (typeof node === 'string') return node === '' ? '...' : node.padStart(width);
    const breaks = Math.min(shape.length - depth - 1, 2);
    const separator = breaks === 0 ? ', ' : `,${'\n'.repeat(breaks)}${' '.repeat(depth + 1)}`;
    return `[${node.map((entry) => write(entry, depth + 1)).join(separator)}]`;
  };
  return write(tree, 0);
}

/** The shape, dtype and place, on one line. It never throws. */
export function summaryOf({ storage, layout, dtype, readonly }: Region): string {
  const facts = [
    `shape [${layout.shape.join(', ')}]`,
    clipped(`${dtype}`, LONGEST_DTYPE),
    storage.place,
  ];
  return `StridedMemoryView(${facts.join(', ')}${readonly ? ', readonly' : ''})`;
}

/** The summary, then the values or why they cannot be read. */
export function format(region: Region): string {
  if (region.storage.closed) return summaryOf(region);
  try {
    return `${summaryOf(region)}\n${formatValues(region)}`;
  } catch (error) {
    return `${summaryOf(region)} <${(error as Error).message}>`;
  }
}
