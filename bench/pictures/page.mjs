/** Races one case of cases.mjs without the addon. It runs in the page. */

import createPica from 'pica';
import { resize, StridedMemoryView } from 'strided';
import { batched } from '../lib/javascript.mjs';
import { race } from '../lib/race.mjs';
import { agreeWithin, smoothPixels } from './cases.mjs';
import { awaited, finisher, stepsOf } from './steps.mjs';

/** The case's `timings`. Both sides start from RGBA, as a canvas gives it. */
export async function measureResize(copy, pace) {
  const { size, options } = copy;
  const { result, resized } = stepsOf(copy);
  const src = smoothPixels(size, 4);
  const picture = StridedMemoryView.fromTypedArray(src, { shape: [...size, 4] }).sliced(':, :, :3');
  const expected = resize(picture, options).toTypedArray();
  const planes = new Float32Array(expected.length);
  const out = StridedMemoryView.fromTypedArray(planes, { shape: [3, ...result] });
  const isRight = () => {
    const agrees = agreeWithin(3, planes, expected);
    planes.fill(Number.NaN);
    return agrees;
  };
  const finish = finisher(copy, planes, 4);
  const [[height, width], [toHeight, toWidth]] = [size, resized];
  const withPica = (features) => {
    const pica = createPica({ features });
    // It has no bilinear filter, and Hamming's has as many taps.
    const how = { src, width, height, toWidth, toHeight, filter: 'hamming' };
    return awaited(
      `resizeBuffer with ${features}`,
      () => pica.resizeBuffer(how).then(finish),
      isRight,
    );
  };
  const entrants = {
    Strided: [batched('resize', [picture], (from) => resize(from, { ...options, out }), isRight)],
    pica: [withPica(['js', 'wasm']), withPica(['js'])],
  };
  return { timings: await race(entrants, pace) };
}
