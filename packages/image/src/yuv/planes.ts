/** Finds the planes among a frame's bytes. */

import type { Region } from '@strided/buffer/internal/transfer';
import { describe, isObject, StridedError } from '@strided/layout/internal';
import { isWithin, type Pair, refuse } from '../arguments.js';
import { withAxes } from '../operands.js';
import type { PlaneLayout, YuvOptions } from './types.js';

/** A plane's name, its rows, and the bytes in each. */
type Plane = [name: string, rows: number, bytes: number];

function packed(planes: Plane[]): PlaneLayout[] {
  let end = 0;
  return planes.map(([, rows, stride]) => {
    const offset = end;
    end += rows * stride;
    return { offset, stride };
  });
}

function checked(given: unknown, [name, rows, bytes]: Plane, size: number): PlaneLayout {
  const { offset, stride } = (isObject(given) ? given : {}) as Partial<PlaneLayout>;
  if (!isWithin(offset, 0, Number.MAX_SAFE_INTEGER) || !isWithin(stride, bytes, 2 ** 32))
    return refuse(
      `the ${name} plane`,
      `{ offset, stride }, with a stride of at least ${bytes}`,
      given,
    );
  const end = offset + (rows - 1) * stride + bytes;
  if (end <= size) return { offset, stride };
  throw new StridedError(
    'ERR_BOUNDS',
    `the ${name} plane, of ${rows} rows from byte ${offset} with a stride of ${stride}, ends at ` +
      `byte ${end}, but the frame has ${size}; check its format, size and planes`,
  );
}

/** Y, U and V, each with rows, columns and one channel. */
export function planesOf(
  frame: Region,
  format: YuvOptions['format'],
  [height, width]: Pair,
  given: unknown,
): Region[] {
  const { layout } = frame;
  if (!layout.isContiguousC) {
    const message = `a frame's bytes must be contiguous, got strides ${describe(layout.strides)}`;
    throw new StridedError('ERR_LAYOUT', `${message}; describe padded rows with planes`);
  }
  const [rows, columns] = [Math.ceil(height / 2), Math.ceil(width / 2)];
  const planes: Plane[] = [['Y', height, width]];
  if (format === 'NV12') planes.push(['UV', rows, 2 * columns]);
  else planes.push(['U', rows, columns], ['V', rows, columns]);
  const layouts = given === undefined ? packed(planes) : given;
  if (!Array.isArray(layouts) || layouts.length !== planes.length)
    return refuse('planes', `a list of ${planes.length} for ${format}`, given);
  const [y, u, v = { ...u, offset: u.offset + 1 }] = planes.map((plane, at) =>
    checked(layouts[at], plane, layout.volume),
  );
  const chroma = ({ offset, stride }: PlaneLayout): Region =>
    withAxes(frame, [rows, columns, 1], [stride, format === 'NV12' ? 2 : 1, 1], offset);
  return [withAxes(frame, [height, width, 1], [y.stride, 1, 1], y.offset), chroma(u), chroma(v)];
}
