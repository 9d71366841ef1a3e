/** `strided inspect`: what a file holds, from its headers alone. */

import { openTensors, type TensorFile } from '@strided/files';
import { type RecordSpec, StridedError } from '@strided/layout';

/** One tensor, or the reason why it cannot be read. */
export type Row =
  | {
      name: string;
      dtype: string | RecordSpec;
      storedAs?: string;
      shape: readonly number[];
      bytes: number;
    }
  | { name: string; error: string };

/** What `--json` prints. */
export interface Listing {
  tensors: Row[];
  bytes: number;
  metadata: Record<string, string>;
}

function rowOf(file: TensorFile, name: string): Row {
  try {
    const { dtype, shape, storedAs } = file.info(name);
    const bytes = shape.reduce((size, extent) => size * extent, dtype.itemsize);
    return { name, dtype: dtype.toJSON(), storedAs, shape, bytes };
  } catch (error) {
    if (!(error instanceof StridedError)) throw error;
    return { name, error: error.message };
  }
}

/** Lists a file, an index or a model's folder. */
export function inspect(path: string): Listing {
  const file = openTensors(path);
  try {
    const tensors = file.names.map((name) => rowOf(file, name));
    const bytes = tensors.reduce((sum, row) => sum + ('bytes' in row ? row.bytes : 0), 0);
    return { tensors, bytes, metadata: file.metadata };
  } finally {
    file.close();
  }
}

/** Escapes, as JSON does, all that a terminal would act on, and keeps the lines. */
export function inert(text: string): string {
  const escaped = (unit: string): string =>
    `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`;
  return text.replace(/(?!\n)[\p{Cc}\u2028-\u202e\u2066-\u2069]/gu, escaped);
}

/** Text as it is if that is plain, and else in quotes. */
function shown(text: string): string {
  return /^[^\s"\p{C}]+$/u.test(text) ? text : JSON.stringify(text);
}

function sizeOf(bytes: number): string {
  const power = Math.min(Math.floor(Math.log2(Math.max(bytes, 1)) / 10), 4);
  return power === 0
    ? `${bytes} B`
    : `${(bytes / 1024 ** power).toFixed(1)} ${'KMGT'[power - 1]}iB`;
}

function cellsOf(row: Row): string[] {
  if ('error' in row) return [shown(row.name), '-', '-', `unreadable: ${row.error}`];
  const { name, dtype, shape, bytes } = row;
  const type =
    typeof dtype === 'string' ? dtype : `record(${dtype.fields.map((field) => shown(field.name))})`;
  return [shown(name), type, `[${shape.join(', ')}]`, sizeOf(bytes)];
}

/** A table for people. */
export function formatListing({ tensors, bytes, metadata }: Listing): string {
  const rows = [['name', 'dtype', 'shape', 'size'], ...tensors.map(cellsOf)];
  const widths = [0, 1, 2].map((column) =>
    rows.reduce((width, row) => Math.max(width, Math.min(row[column].length, 100)), 0),
  );
  return [
    ...rows.map((row) => row.map((cell, column) => cell.padEnd(widths[column] ?? 0)).join('  ')),
    `${tensors.length} ${tensors.length === 1 ? 'tensor' : 'tensors'}, ${sizeOf(bytes)}`,
    ...Object.entries(metadata).map(([key, value]) => `${shown(key)}: ${shown(value)}`),
  ].join('\n');
}
