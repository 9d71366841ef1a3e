/** Files as memory. */

import { bufferOver } from '@strided/buffer/internal/api';
import type { MapMode } from '@strided/buffer/internal/backend';
import { mapStorage } from '@strided/buffer/internal/memory';
import {
  checkedOptions,
  type DTypeLike,
  type DTypeNameOf,
  describe,
  messageOf,
  optionNames,
  StridedError,
} from '@strided/layout/internal';
import { type Shaping, StridedMemoryView } from '@strided/memoryview';
import { quoted } from '../errors.js';
import type { MapOptions } from '../types.js';
import { type Opened, openFile } from './descriptors.js';
import { fs } from './node.js';
import { pathOf } from './paths.js';

const MAP_OPTIONS = /* @__PURE__ */ optionNames<MapOptions>({
  mode: true,
  dtype: true,
  shape: true,
  layout: true,
  strides: true,
  stridesInBytes: true,
  offset: true,
  byteOffset: true,
  readonly: true,
});

/** A view of a mapping of the first `size` bytes of an open file. */
export function mapOpened(
  { path, descriptor }: Opened,
  size: number,
  mode: MapMode,
  shaping?: Shaping,
): StridedMemoryView {
  let buffer: ReturnType<typeof bufferOver> | undefined;
  try {
    buffer = bufferOver(mapStorage(descriptor, size, mode), true);
    return StridedMemoryView.fromBuffer(buffer, shaping);
  } catch (cause) {
    throw cause instanceof StridedError
      ? new StridedError(cause.code, `${quoted(path)}: ${messageOf(cause)}`)
      : cause;
  } finally {
    buffer?.close();
  }
}

/**
 * Views a raw file in place, through the system's memory mapping. If the file is then cut short,
 * using the view kills the process.
 *
 * @throws `ERR_IO` if the file cannot be opened; `ERR_BOUNDS` if it is too short for the shape.
 * @example
 * ```ts
 * import { writeFileSync } from 'node:fs';
 *
 * writeFileSync('take.pcm', Int16Array.of(1, 2, 3, 4));
 * console.log(mapFile('take.pcm', { dtype: 'int16', shape: [-1, 2] }).toArray()); // [ [ 1, 2 ], [ 3, 4 ] ]
 * ```
 */
export function mapFile<const S extends DTypeLike = string>(
  path: string | URL,
  options?: MapOptions<S>,
): StridedMemoryView<DTypeNameOf<S>> {
  const { mode = 'read', ...shaping } = checkedOptions(options, MAP_OPTIONS);
  if (mode !== 'read' && mode !== 'write' && mode !== 'copy-on-write') {
    throw new StridedError(
      'ERR_ARGUMENT',
      `mode must be 'read', 'write' or 'copy-on-write', got ${describe(mode)}`,
    );
  }
  const file = openFile(pathOf(path), mode === 'write');
  try {
    return mapOpened(file, file.facts.size, mode, shaping) as never;
  } finally {
    fs().closeSync(file.descriptor);
  }
}
