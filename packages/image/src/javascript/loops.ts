/** The kernels of `crates/wasm_image` as plain loops, for where WebAssembly cannot run. */

import type { KernelName } from './generated/module.js';

/** `crates/wasm_image` says what each takes. */
export type Kernels = Record<
  KernelName,
  (a: number, b: number, c: number, d: number, e: number, f: number) => void
>;

/** The kernels, over `buffer`. */
export function loopsOver(buffer: ArrayBuffer): Kernels {
  const [bytes, clamped] = [new Uint8Array(buffer), new Uint8ClampedArray(buffer)];
  const [int16, int32] = [new Int16Array(buffer), new Int32Array(buffer)];

  function weighted(from: number, step: number, weights: number, taps: number): number {
    let total = 1 << 21;
    for (let low = weights >> 1, end = low + taps; low < end; low++, from += step)
      total = (total + Math.imul(bytes[from], int16[low] + (int16[low + taps] << 16))) | 0;
    return total >> 22;
  }

  const times = (sample: number, factor: number): number => ((sample - 128) * factor + 64) >> 7;

  return {
    across(to, pitch, from, stride, rows, columns) {
      const [starts, weights, taps, count, channels, step] = int32.subarray(columns >> 2);
      for (let row = 0; row < rows; row++) {
        for (let x = 0, at = to + row * pitch; x < count; x++) {
          const window = from + row * stride + int32[(starts >> 2) + x] * step;
          for (let channel = 0; channel < channels; channel++)
            clamped[at++] = weighted(window + channel, step, weights + 4 * taps * x, taps);
        }
      }
    },
    down(to, from, pitch, count, weights, taps) {
      for (let at = 0; at < count; at++)
        clamped[to + at] = weighted(from + at, pitch, weights, taps);
    },
    yuv(to, y, u, v, width, matrix) {
      const [black, luma, offset, redV, greenU, greenV, blueU] = int16.subarray(matrix >> 1);
      const step = v === u + 1 ? 2 : 1;
      for (let x = 0; x < width; x++) {
        const light = times(Math.max(bytes[y + x], black), luma) + offset;
        const blueness = bytes[u + (x >> 1) * step];
        const redness = bytes[v + (x >> 1) * step];
        clamped[to++] = (light + times(redness, redV)) >> 5;
        clamped[to++] = (light + times(blueness, greenU) + times(redness, greenV)) >> 5;
        clamped[to++] = (light + times(blueness, blueU)) >> 5;
      }
    },
  };
}
