/** YUV to RGB without the addon, a few rows at a time. */

import {
  copyApart,
  finish,
  keptApart,
  type Side,
  type Work,
  within,
} from '@strided/buffer/internal/backend';
import { Areas } from '../javascript/workspace.js';

/** The pixels of a turn, which stay in the cache. */
const PIXELS = 2 ** 16;

/** The planes are as `planesOf` gives them, and the terms as `termsOf` does. */
export function* yuvWork(dst: Side, [y, u, v]: Side[], terms: number[]): Work {
  const [height, width] = dst.shape;
  const isPaired = u.strides[1] === 2;
  const pairs = { ...u, shape: [u.shape[0], 2 * u.shape[1], 1], strides: [u.strides[0], 1, 1] };
  const planes: Side[] = [];
  for (const plane of isPaired ? [y, pairs] : [y, u, v]) planes.push(yield* keptApart(plane, dst));
  const most = Math.min(2 * Math.ceil(PIXELS / width / 2), 1024);
  const areas = new Areas();
  const [matrix, rgb] = [areas.add(2 * terms.length), areas.add(3 * most * width)];
  const starts = planes.map(({ shape }) => areas.add(most * shape[1]));
  const [yAt, uAt, vAt = uAt + 1] = starts;
  const space = areas.workspace();
  for (let top = 0; top < height; top += most) {
    const count = Math.min(most, height - top);
    space.int16.set(terms, matrix / 2);
    for (const [at, plane] of planes.entries()) {
      const sharing = at === 0 ? 1 : 2;
      const shape = [Math.ceil(count / sharing), plane.shape[1], 1];
      const from = within(plane, { start: [top / sharing, 0, 0], shape });
      finish(copyApart(space.rowsAt(starts[at], shape, shape[1]), from, {}));
    }
    for (let row = 0; row < count; row++) {
      const chroma = (row >> 1) * planes[1].shape[1];
      space.kernels.yuv(
        rgb + 3 * row * width,
        yAt + row * width,
        uAt + chroma,
        vAt + chroma,
        width,
        matrix,
      );
    }
    const rows = within(dst, { start: [top, 0, 0], shape: [count, width, 3] });
    finish(copyApart(rows, space.rowsAt(rgb, rows.shape, 3 * width), {}));
    yield;
  }
}
