/**
 * From a picture or a video frame to a model's input, with the same bytes as Pillow.
 *
 * ```ts
 * import { resize } from '@strided/image';
 *
 * const input = resize(picture, {
 *   size: { shortestEdge: 256 },
 *   crop: [224, 224],
 *   mean: [0.485, 0.456, 0.406],
 *   std: [0.229, 0.224, 0.225],
 *   channels: 'first',
 * });
 * ```
 *
 * @module
 */

export { optionsFromPreprocessor } from './preprocessor/options.js';
export { placementOf } from './resize/placement.js';
export { resize, resizeAsync } from './resize/resize.js';
export type { Filter, PictureSize, Placement, ResizeOptions } from './resize/types.js';
export { fromYuv, fromYuvAsync } from './yuv/from-yuv.js';
export type { PlaneLayout, YuvOptions } from './yuv/types.js';
