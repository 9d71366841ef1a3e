/** Where a picture goes in its result. Sizes round as they do in transformers and Pillow. */

import { StridedError } from '@strided/layout/internal';
import { checkResultSize, LONGEST_SIDE, type Pair, pairOf } from '../arguments.js';
import { type Edges, type Settings, settingsOf } from './options.js';
import type { Placement, ResizeOptions } from './types.js';

/** The size of the resized picture, where its corner is in the result, and the size of that. */
export interface Geometry {
  resized: Pair;
  offset: Pair;
  size: Pair;
}

/** Python's `round`, which takes a half to the even side. */
function roundToEven(value: number): number {
  const rounded = Math.round(value);
  return rounded - value === 0.5 ? rounded - (rounded % 2) : rounded;
}

/** The largest size of the same proportions within `frame`, as `ImageOps.contain` has it. */
function contained([height, width]: Pair, frame: Pair): Pair {
  const [ratio, wanted] = [width / height, frame[1] / frame[0]];
  if (ratio > wanted) return [roundToEven((height / width) * frame[1]), frame[1]];
  return ratio < wanted ? [frame[0], roundToEven(ratio * frame[0])] : frame;
}

function withEdges([height, width]: Pair, { shortestEdge, longestEdge = Infinity }: Edges): Pair {
  if (shortestEdge === undefined) return contained([height, width], [longestEdge, longestEdge]);
  const [short, long] = [Math.min(height, width), Math.max(height, width)];
  const isCapped = (long / short) * shortestEdge > longestEdge;
  const exact = isCapped ? (longestEdge * short) / long : shortestEdge;
  // As in DETR's processor, a picture whose short edge is right already stays, even past the cap.
  if (roundToEven(exact) === short) return [height, width];
  const [newShort, newLong] = [roundToEven(exact), Math.trunc((exact * long) / short)];
  return width < height ? [newLong, newShort] : [newShort, newLong];
}

function resizedSize(picture: Pair, { size, contains }: Settings): Pair {
  if (size === 'same') return picture;
  if (!Array.isArray(size)) return withEdges(picture, size);
  return contains ? contained(picture, size) : size;
}

/** Throws if the result is past the limits. */
export function geometryOf(picture: Pair, settings: Settings): Geometry {
  const resized = resizedSize(picture, settings).map((side) => Math.max(side, 1)) as Pair;
  if (Math.max(...resized) > LONGEST_SIDE) {
    throw new StridedError(
      'ERR_ARGUMENT',
      `a picture of ${picture.join(' by ')} pixels would become ${resized.join(' by ')}, past the ` +
        `limit of ${LONGEST_SIDE} along a side; give size a longestEdge`,
    );
  }
  const frame = Array.isArray(settings.size) ? settings.size : resized;
  const size = settings.crop ?? frame;
  checkResultSize(size);
  const offsetAlong = (axis: number): number =>
    roundToEven((frame[axis] - resized[axis]) / 2) - Math.floor((frame[axis] - size[axis]) / 2);
  return { resized, offset: [offsetAlong(0), offsetAlong(1)], size };
}

/**
 * Where {@link resize} puts a picture of `[height, width]`, to map a model's boxes back. A point
 * `p` of the picture lands at `p * scale + offset`.
 *
 * @throws `ERR_ARGUMENT` for a size or options that `resize` would refuse.
 * @example
 * ```ts
 * const { scale, offset } = placementOf([720, 1280], { size: [640, 640], fit: 'contain' });
 * console.log(scale, offset); // [ 0.5, 0.5 ] [ 140, 0 ]
 * ```
 */
export function placementOf(pictureSize: readonly number[], options: ResizeOptions): Placement {
  const picture = pairOf("the picture's size", pictureSize);
  const { resized, offset, size } = geometryOf(picture, settingsOf(options));
  return { scale: [resized[0] / picture[0], resized[1] / picture[1]], offset, size };
}
