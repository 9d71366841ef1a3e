/** A case of cases.mjs as the separate steps that the peers take. It runs in a browser too. */

import { placementOf, StridedMemoryView, slice } from 'strided';
import { normalising } from './cases.mjs';

/** The `resized` size, the bounds that are `kept` of it, and the `rows` of the result that they fill. */
export function stepsOf({ size, options }) {
  const { scale, offset, size: result } = placementOf(size, options);
  const resized = size.map((side, axis) => Math.round(side * scale[axis]));
  const kept = offset.map((at, axis) => [
    Math.max(-at, 0),
    Math.min(result[axis] - at, resized[axis]),
  ]);
  const rows = kept[0].map((row) => row + offset[0]);
  return { result, resized, kept, rows, background: options.background ?? 0 };
}

/** Gives a function that crops a peer's resized pixels, and normalises and pads them into `planes`. */
export function finisher(copy, planes, channels) {
  const { result, resized, kept, rows, background } = stepsOf(copy);
  const options = normalising(copy.options);
  const whole = StridedMemoryView.fromTypedArray(planes, { shape: [3, ...result] });
  const inner = whole.sliced(slice(0, 3), slice(...rows));
  const margins = options.scale.flatMap((scale, c) =>
    [slice(0, rows[0]), slice(rows[1], result[0])].map((part) => [
      whole.sliced(c, part),
      background * scale + options.bias[c],
    ]),
  );
  return (bytes) => {
    const pixels = StridedMemoryView.fromTypedArray(bytes, { shape: [...resized, channels] });
    const part = pixels.sliced(...kept.map((bounds) => slice(...bounds)), slice(0, 3));
    inner.copyFrom(part.permuted([2, 0, 1]), options);
    for (const [margin, value] of margins) margin.fill(value);
  };
}

/** An idiom of work that gives a promise. */
export function awaited(label, work, isRight) {
  return {
    label,
    check: () => work().then(isRight),
    async time(count) {
      const start = performance.now();
      for (let done = 0; done < count; done++) await work();
      return (performance.now() - start) * 1e6;
    },
  };
}
