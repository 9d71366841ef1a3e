/**
 * The ways in which numpy-ts and Transformers.js make a case of cases.mjs, by label. Each gives a
 * new dense array with no alpha, since neither library has a fast way to write into an existing one.
 */

import { Tensor } from '@huggingface/transformers';
import * as np from 'numpy-ts';

function isCut({ bounds = [], shape }) {
  return bounds.some(([start, stop], axis) => stop - start < shape[axis]);
}

/** The source is already in numpy-ts's own memory. `keep` notes an array that must be freed. */
export function numpyTsWays(copy, src) {
  const { from, to, shape, axes, bounds, options } = copy;
  const source = np.zeros(shape, from);
  source.data.set(src);
  const cut = isCut(copy) ? source.slice(...bounds.map((range) => range.join(':'))) : source;
  const view = cut.transpose(axes);
  if (from === to) return { 'view.copy()': () => view.copy() };
  if (options === undefined) return { astype: () => source.astype(to) };
  // Its astype reads a view as if it were dense, so a copy must come between.
  if (to === 'uint8') {
    return {
      'multiply, rint, clip, astype, copy': (keep) => {
        const rounded = keep(keep(source.multiply(options.scale)).rint());
        return keep(keep(keep(rounded.clip(0, 255)).astype(to)).transpose(axes)).copy();
      },
    };
  }
  // Its arithmetic is many times faster with a number than with a broadcast array.
  const scaled = (plane, c, keep) =>
    keep(keep(plane.multiply(options.scale[c])).add(options.bias[c]));
  return {
    'copy, astype, multiply and add by plane, stack': (keep) =>
      np.stack(
        [0, 1, 2].map((c) =>
          scaled(keep(keep(keep(view.slice(`${c}`)).copy()).astype(to)), c, keep),
        ),
      ),
  };
}

/** Tensor's methods all copy, but for those that end in `_`. */
export function transformersWays(copy, src) {
  const { from, to, shape, axes, bounds, options } = copy;
  const source = new Tensor(from, src, shape);
  if (axes.every((axis, place) => axis === place)) {
    return from === to ? { slice: () => source.slice(...bounds) } : { to: () => source.to(to) };
  }
  if (options?.round) {
    return {
      'mul, round_, clamp_, to, permute': () =>
        source
          .mul(options.scale)
          .round_()
          .clamp_(0, 255)
          .to(to)
          .permute(...axes),
    };
  }
  // Dropping a fourth plane afterwards costs nothing, and slicing it off first costs a copy.
  const permuted = () => {
    const whole = source.permute(...axes);
    if (!isCut(copy)) return whole;
    return new Tensor(from, whole.data.subarray(0, 3 * shape[0] * shape[1]), [
      3,
      shape[0],
      shape[1],
    ]);
  };
  if (options === undefined) return { permute: permuted };
  return {
    'permute, to, mul_ and add_ by plane': () => {
      const planes = permuted().to(to);
      for (const c of [0, 1, 2]) planes[c].mul_(options.scale[c]).add_(options.bias[c]);
      return planes;
    },
  };
}
