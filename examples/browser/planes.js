// The work of the page: RGBA pixels to normalised CHW planes, and a plane back to something to look at.
import { toImageData } from '@strided/adapters/imagedata';
import { slice } from 'strided';

const RANGES = {
  imagenet: { mean: [0.485, 0.456, 0.406], deviation: [0.229, 0.224, 0.225] },
  unit: { mean: [0, 0, 0], deviation: [1, 1, 1] },
  signed: { mean: [0.5, 0.5, 0.5], deviation: [0.5, 0.5, 0.5] },
};

/** The crop, the flips and the change of axes are views. Only the last call touches a pixel. */
export function planesOf(pixels, { left, top, width, height, mirror, upend, range }) {
  const { mean, deviation } = RANGES[range];
  return pixels
    .sliced(slice(top, top + height), slice(left, left + width), ':3')
    .sliced(upend ? '::-1' : ':', mirror ? '::-1' : ':')
    .permuted([2, 0, 1])
    .copy({
      dtype: 'float32',
      scale: deviation.map((each) => 1 / (255 * each)),
      bias: deviation.map((each, channel) => -mean[channel] / each),
      axis: 0,
    });
}

/** One plane in grey, with at most about `most` pixels a side. */
export function imageOfPlane(planes, channel, range, most = 640) {
  const { mean, deviation } = RANGES[range];
  const step = `::${Math.ceil(Math.max(...planes.shape) / most)}`;
  const terms = { scale: 255 * deviation[channel], bias: 255 * mean[channel] };
  return toImageData(
    planes.sliced(channel, step, step).copy({ dtype: 'uint8', round: 'nearest', ...terms }),
  );
}
