/** Races one case of cases.mjs. It runs in the page. */

import { StridedMemoryView, slice } from 'strided';
import { batched, compile, spoiling } from '../lib/javascript.mjs';
import { race } from '../lib/race.mjs';
import { seeded } from '../lib/random.mjs';
import { numpyTsWays, transformersWays } from './peers.mjs';

const ARRAYS = { uint8: Uint8Array, float32: Float32Array, float16: globalThis.Float16Array };

const volumeOf = (shape) => shape.reduce((product, extent) => product * extent);

/** Bytes, or floats in [0, 1] that are far from a tie once scaled to bytes, where rounding may differ. */
function sourceOf({ from, shape }) {
  const random = seeded(1);
  const src = new ARRAYS[from](volumeOf(shape));
  for (let i = 0; i < src.length; i++) {
    const byte = Math.floor(random() * 256);
    src[i] = from === 'uint8' ? byte : Math.abs(byte - 0.4 * random()) / 255;
  }
  return src;
}

/** Strided's source and destination, and the typed array under the second. */
function viewsOf({ from, to, shape, bounds = [], axes, hasAlpha }, src) {
  const source = StridedMemoryView.fromTypedArray(src, { dtype: from, shape })
    .sliced(...bounds.map((range) => slice(...range)))
    .permuted(axes);
  const outer = hasAlpha ? source.shape.with(-1, 4) : source.shape;
  const dst = new ARRAYS[to](volumeOf(outer));
  const whole = StridedMemoryView.fromTypedArray(new Uint8Array(dst.buffer), {
    dtype: to,
    shape: outer,
  });
  return { source, target: hasAlpha ? whole.sliced(':, :, :3') : whole, dst };
}

/** Scaled floats may differ in their last bits, since the loop works in float64. */
function agree(found, expected, { to, options }) {
  const tolerance = options && to === 'float32' ? 1e-5 : 0;
  return (
    found.length === expected.length &&
    found.every((value, i) => Math.abs(value - expected[i]) <= tolerance)
  );
}

/** A peer's idioms. Freeing what a way made is part of its time. */
function idiomsOf(ways, isRight) {
  return Object.entries(ways).map(([label, way]) => {
    const use = (read) => {
      const made = [];
      const keep = (array) => {
        made.push(array);
        return array;
      };
      const value = read(keep(way(keep)).data);
      for (const array of made) array.dispose?.();
      return value;
    };
    return { ...batched(label, [(data) => data.length], use), check: () => use(isRight) };
  });
}

/** The case's `timings`, and the `bytes` of its larger side. Every result must match the loop's. */
export async function measure(copy, pace) {
  if (!crossOriginIsolated) throw new Error('the page is not isolated, so its clock is too coarse');
  if (ARRAYS[copy.to] === undefined)
    return { timings: { Strided: { unable: 'needs Float16Array' } } };
  const src = sourceOf(copy);
  const { source, target, dst } = viewsOf(copy, src);
  const output = new Uint8Array(dst.buffer);

  // As in an ImageData, the array itself rounds and clamps.
  const written = copy.options?.round ? new Uint8ClampedArray(dst.buffer) : dst;
  const loop = compile(['dst', 'src'], copy.loop);
  output.fill(0xff);
  loop(written, src);
  const expected = dst.slice();
  const dense = copy.hasAlpha ? expected.filter((_, i) => i % 4 < 3) : expected;
  const isRight = () => agree(dst, expected, copy);
  const isDense = (data) => agree(data, dense, copy);

  const options = copy.from === copy.to ? undefined : { cast: true, ...copy.options };
  const entrants = {
    Strided: [
      batched('dst.copyFrom(src)', [source], (view) => target.copyFrom(view, options), isRight),
    ],
    'JS loop': [batched('plain loop', [src], (array) => loop(written, array), isRight)],
    'numpy-ts': idiomsOf(numpyTsWays(copy, src), isDense),
    'Transformers.js': idiomsOf(transformersWays(copy, src), isDense),
  };
  // A race never yields, so whatever a first call compiles in the background must arrive before it.
  entrants.Strided[0].time(1);
  await new Promise((resolve) => setTimeout(resolve, 20));
  const timings = await race(spoiling(output, entrants), pace);
  return { bytes: source.size * Math.max(source.itemsize, target.itemsize), timings };
}
