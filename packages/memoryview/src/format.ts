/** Prints an array as NumPy does: all of a small one, and the corners of a large one. */

import type { Region } from '@strided/buffer/internal/transfer';
import type { DType, ElementValue } from '@strided/layout/internal';
import { getElement } from './elements.js';

/** An array with more elements than this shows only the ends of its axes. */
const MOST_IN_FULL = 100;
const AT_EACH_END = 3;

/** However many axes there are, no more elements than this are read. */
const MOST_SHOWN = 216;
const LONGEST_ELEMENT = 80;

/** Marks the elements left out of an axis. */
const GAP = -1;

type Tree = string | Tree[];

/** The fewest digits that read back as the same float32, as NumPy prints. */
function formatNumber(value: number, isDouble: boolean): string {
  if (Object.is(value, -0)) return '-0';
  if (Number.isInteger(value) || !Number.isFinite(value)) return String(value);
  let digits = isDouble ? 8 : 1;
  while (digits < 8 && Math.fround(Number(value.toPrecision(digits))) !== value) digits++;
  return String(Number(value.toPrecision(digits)));
}

function formatValue(value: ElementValue, dtype: DType): string {
  if (typeof value === 'number') return formatNumber(value, dtype.itemsize / dtype.lanes > 4);
  if (typeof value !== 'object') return String(value);
  if (value instanceof Uint8Array) {
    const bytes = Array.from(value.subarray(0, LONGEST_ELEMENT));
    return `0x${bytes.map((byte) => byte.toString(16).padStart(2, '0')).join('')}`;
  }
  if (Array.isArray(value)) {
    return `[${value
      .slice(0, LONGEST_ELEMENT)
      .map((entry) => formatValue(entry, dtype))
      .join(', ')}]`;
  }
  const parts = value as Record<string, ElementValue>;
  if (dtype.fields !== null) {
    return `(${dtype.fields.map((field) => formatValue(parts[field.name], field.dtype)).join(', ')})`;
  }
  const [re, im] = [parts.re, parts.im].map((part) =>
    formatNumber(part as number, dtype.itemsize > 8),
  );
  return `${re}${im.startsWith('-') ? '' : '+'}${im}j`;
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
      const text = formatValue(getElement(region, index), region.dtype);
      texts.push(text.length > LONGEST_ELEMENT ? `${text.slice(0, LONGEST_ELEMENT)}...` : text);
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
  const facts = [`shape [${layout.shape.join(', ')}]`, dtype, storage.place];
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
