// The work of the page: RGB pixels to a model's CHW planes, and both to something to look at.
import { toImageData } from '@strided/adapters/imagedata';
import { placementOf, resizeAsync } from '@strided/image';
import { slice } from 'strided';

/** The most pixels along a side of a preview. */
const PREVIEW = 640;

/** The crop and the flips are views, which touch no pixel. */
export function chosenPart(pixels, { left, top, width, height }, { mirror, upend }) {
  return pixels
    .sliced(slice(top, top + height), slice(left, left + width))
    .sliced(upend ? '::-1' : ':', mirror ? '::-1' : ':');
}

/** The model's input, resized and normalised in one pass. */
export function planesOf(part, options) {
  return resizeAsync(part, { ...options, channels: 'first' });
}

/** The shape of the model's input, and each of its planes in grey, before they are normalised. */
export async function previewOf(part, { mean: _mean, std: _std, ...options }) {
  const { size } = placementOf(part.shape.slice(0, 2), options);
  // Whole planes of a photo take over 100 MB, so only a download makes those.
  const step = options.size === 'same' ? `::${Math.ceil(Math.max(...size) / PREVIEW)}` : ':';
  const planes = await planesOf(part.sliced(step, step), options);
  return { shape: [3, ...size], images: [...planes].map((plane) => toImageData(plane)) };
}

/** The whole picture, small enough to show. */
export async function thumbnailOf(pixels) {
  const longestEdge = Math.min(Math.max(...pixels.shape.slice(0, 2)), 2 * PREVIEW);
  return toImageData(await resizeAsync(pixels, { size: { longestEdge } }));
}
