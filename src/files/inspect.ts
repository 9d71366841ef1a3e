/** `strided inspect`: what a file holds, from its headers alone. */

import type { Attribute, TensorFile } from '@strided/files';
import { type RecordSpec, StridedError } from '@strided/layout';
import { shown, sizeText, totalText } from '../terminal.js';

/** What is shown of one attribute. A vocabulary has megabytes. */
const LONGEST_VALUE = 200;
const MOST_ITEMS = 8;

/** One tensor, or the reason why it cannot be read. */
export type Row =
  | {
      name: string;
      dtype: string | RecordSpec;
      storedAs?: string;
      shape: readonly number[];
      valueShape?: readonly number[];
      bytes: number;
    }
  | { name: string; error: string };

/** What `--json` prints. */
export interface Listing {
  tensors: Row[];
  bytes: number;
  metadata: Record<string, string>;
  /** Those that are not in `metadata`, if there are any. */
  attributes?: Record<string, Attribute>;
}

function rowOf(file: TensorFile, name: string): Row {
  try {
    const { dtype, shape, storedAs, valueShape } = file.info(name);
    const bytes = shape.reduce((size, extent) => size * extent, dtype.itemsize);
    return { name, dtype: dtype.toJSON(), storedAs, shape, valueShape, bytes };
  } catch (error) {
    if (!(error instanceof StridedError)) throw error;
    return { name, error: error.message };
  }
}

/** Lists a file, an index or a model's folder. */
export function listingOf(file: TensorFile): Listing {
  const tensors = file.names.map((name) => rowOf(file, name));
  const bytes = tensors.reduce((sum, row) => sum + ('bytes' in row ? row.bytes : 0), 0);
  const others = Object.entries(file.attributes).filter(
    ([key]) => !Object.hasOwn(file.metadata, key),
  );
  const attributes = others.length > 0 ? Object.fromEntries(others) : undefined;
  return { tensors, bytes, metadata: file.metadata, attributes };
}

/** What JSON has no form for is written as a string, or as a list of bytes. */
function jsonOf(_key: string, value: unknown): unknown {
  if (ArrayBuffer.isView(value)) return [...(value as Uint8Array)];
  const isOdd = typeof value === 'bigint' || (typeof value === 'number' && !Number.isFinite(value));
  return isOdd ? String(value) : value;
}

/** The listing for programs. */
export function listingAsJson(listing: Listing): string {
  return JSON.stringify(listing, jsonOf, 2);
}

function cellsOf(row: Row): string[] {
  if ('error' in row) return [shown(row.name), '-', '-', `unreadable: ${row.error}`];
  const { name, dtype, storedAs, shape, valueShape = shape, bytes } = row;
  const type =
    typeof dtype === 'string' ? dtype : `record(${dtype.fields.map((field) => shown(field.name))})`;
  return [shown(name), storedAs ?? type, `[${valueShape.join(', ')}]`, sizeText(bytes)];
}

function valueText(value: Attribute): string {
  const isLong = (Array.isArray(value) || ArrayBuffer.isView(value)) && value.length > MOST_ITEMS;
  if (isLong)
    return `${valueText(value.slice(0, MOST_ITEMS)).replace(/\]$/, ',...]')} (${value.length} items)`;
  const text =
    typeof value === 'string'
      ? shown(value)
      : typeof value === 'object'
        ? JSON.stringify(value, jsonOf)
        : String(value);
  return text.length > LONGEST_VALUE ? `${text.slice(0, LONGEST_VALUE)}...` : text;
}

/** A table for people. */
export function formatListing({ tensors, bytes, metadata, attributes }: Listing): string {
  const rows = [['name', 'dtype', 'shape', 'size'], ...tensors.map(cellsOf)];
  const widths = [0, 1, 2].map((column) =>
    rows.reduce((width, row) => Math.max(width, Math.min(row[column].length, 100)), 0),
  );
  return [
    ...rows.map((row) => row.map((cell, column) => cell.padEnd(widths[column] ?? 0)).join('  ')),
    totalText(tensors.length, bytes),
    ...Object.entries({ ...metadata, ...attributes }).map(
      ([key, value]) => `${shown(key)}: ${valueText(value)}`,
    ),
  ].join('\n');
}
