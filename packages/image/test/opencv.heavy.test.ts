import { fromYuv } from '@strided/image';
import { StridedMemoryView as View } from '@strided/memoryview';
import { expect, test } from 'vitest';
import { python } from '../../python/test/setup.mjs';
import { noise } from './support.mjs';

const py = python();
py.exec('import cv2, numpy as np');

test.each([
  ['NV12', [1]],
  ['I420', [2, 2]],
] as const)("%s with padded rows is within a level of OpenCV's", (format, chromaShares) => {
  for (const [height, width] of [
    [2, 2],
    [48, 70],
    [1080, 1920],
  ]) {
    const tight = noise(1.5 * height * width, width);
    const padded = View.zeros([3 * height, width + 13], 'uint8');
    let [read, row] = [0, 0];
    const planes = [
      [height, width],
      ...chromaShares.map((share) => [height / 2, width / share]),
    ].map((shape) => {
      const plane = { offset: row * (width + 13), stride: width + 13 };
      padded
        .sliced(`${row}:${row + shape[0]}, :${shape[1]}`)
        .copyFrom(View.fromTypedArray(tight, { shape, offset: read }));
      [read, row] = [read + shape[0] * shape[1], row + shape[0]];
      return plane;
    });
    const rgb = fromYuv(padded, { format, height, width, planes, matrix: 'bt601' });
    const frame = View.fromTypedArray(tight, { shape: [1.5 * height, width] });
    const theirs = `cv2.cvtColor(np.asarray(frame), cv2.COLOR_YUV2RGB_${format})`;
    const worst = py.eval(`abs(np.asarray(rgb).astype(int) - ${theirs}).max()`, { rgb, frame });
    expect(worst).toBeLessThanOrEqual(1);
  }
});
