/**
 * A canvas's pixels, as `[height, width, 4]`: a browser's `ImageData`, or that of `@napi-rs/canvas`.
 *
 * ```ts
 * const pixels = fromImageData(context.getImageData(0, 0, width, height));
 * context.putImageData(toImageData(pixels.sliced('::-1')), 0, 0);
 * ```
 *
 * @module
 */

import { StridedError, StridedLayout, type TypedArray } from '@strided/layout';
import { StridedMemoryView, type TensorLike } from '@strided/memoryview';
import {
  type AdapterOptions,
  type Copy,
  closing,
  copyOf,
  listed,
  mustCopy,
  optionsOf,
  tagOf,
  viewing,
  wrongKind,
} from './common/arguments.js';
import { isWindow, viewOf } from './common/incoming.js';
import { nativeName } from './common/outgoing.js';
import { makerOf } from './imagedata/maker.js';

export type { AdapterOptions };

/** The options of {@link toImageData}. */
export interface ImageDataOptions extends AdapterOptions {
  /** The colour space that the values are in, `'srgb'` by default. It labels them, and converts nothing. */
  colorSpace?: 'srgb' | 'display-p3' | (string & {});
}

/** What every kind of `ImageData` has. */
export interface Pixels<A = Uint8ClampedArray<ArrayBuffer>> {
  readonly data: A;
  readonly width: number;
  readonly height: number;
}

/** The DOM's type in a program that has it. */
export type AnyImageData = typeof globalThis extends { ImageData: { prototype: infer T } }
  ? T
  : Pixels;

/**
 * Views the pixels as RGBA, in the image's own `colorSpace`. They are `uint8`, or `float16` if that
 * is its `pixelFormat`.
 *
 * @throws `ERR_ARGUMENT` for a value that is no `ImageData`.
 * @example
 * ```ts
 * import { createCanvas } from '@napi-rs/canvas';
 *
 * console.log(fromImageData(createCanvas(4, 2).getContext('2d').getImageData(0, 0, 4, 2)).shape); // [ 2, 4, 4 ]
 * ```
 */
export function fromImageData(
  image: Pixels<Uint8ClampedArray>,
  options?: AdapterOptions,
): StridedMemoryView<'uint8'>;
export function fromImageData(
  image: Pixels<ArrayBufferView>,
  options?: AdapterOptions,
): StridedMemoryView<'uint8' | 'float16'>;
export function fromImageData(
  image: Pixels<ArrayBufferView>,
  options?: AdapterOptions,
): StridedMemoryView {
  const copy = copyOf(options);
  if (!isWindow(image?.data) || !Number.isInteger(image.width) || !Number.isInteger(image.height)) {
    throw wrongKind('fromImageData', 'an ImageData, as getImageData() gives', image);
  }
  const { data, height, width } = image;
  const kind = tagOf(data) ?? '';
  if (!/^(Uint8|Uint8Clamped|Float16)Array$/.test(kind)) {
    const message = `an ImageData holds bytes or float16, but this one has a ${kind}; view its data with fromTypedArray()`;
    throw new StridedError('ERR_DTYPE', message);
  }
  const dtype = kind === 'Float16Array' ? 'float16' : 'uint8';
  return viewOf(data, { dtype, shape: [height, width, 4] }, copy);
}

function checkPicture(view: StridedMemoryView): void {
  const { shape, dtype, ndim, size } = view;
  if (dtype.name !== 'uint8' && nativeName(view) !== 'float16') {
    throw new StridedError(
      'ERR_DTYPE',
      `toImageData takes no ${dtype} pixels, only uint8 and float16; for values from 0 to 1, pass ` +
        "copy({ dtype: 'uint8', scale: 255, round: 'nearest' }) or copy({ dtype: 'float16' })",
    );
  }
  if (size > 0 && (ndim === 2 || (ndim === 3 && shape[2] <= 4))) return;
  const hint =
    ndim === 3 && shape[0] <= 4 ? '; if channels come first, pass permuted([1, 2, 0])' : '';
  throw new StridedError(
    'ERR_LAYOUT',
    'an image is [height, width] or [height, width, channels], with 1 to 4 channels and at least ' +
      `one pixel, got shape ${listed(shape)}${hint}`,
  );
}

/**
 * Copies the colours, and may put anything in the alpha. Whole pixels are written several times as
 * quickly as three channels in every four.
 */
function copyColours(rgba: StridedMemoryView, pixels: StridedMemoryView): void {
  const { layout, shape, itemsize } = pixels;
  if (shape[2] < 3) {
    rgba.copyFrom(pixels.sliced('..., :1'));
  } else if (layout.isContiguousC) {
    // Each pixel but the last takes the next one's red as its alpha.
    const overlapping = StridedLayout.fromBytes(
      [shape[0] * shape[1] - 1, 4],
      [3 * itemsize, itemsize],
      itemsize,
      layout.sliceOffsetInBytes,
    );
    rgba
      .reshaped([-1, 4])
      .sliced(':-1')
      .copyFrom(pixels.view({ layout: overlapping }));
    rgba.sliced('-1, -1, :3').copyFrom(pixels.sliced('-1, -1'));
  } else {
    rgba.sliced('..., :3').copyFrom(pixels);
  }
}

/** Grey, grey with alpha, or RGB, as RGBA. */
function expanded(view: StridedMemoryView): TypedArray {
  const pixels = view.ndim === 2 ? view.unsqueezed(2) : view;
  const [height, width, channels] = pixels.shape;
  return closing(StridedMemoryView.empty([height, width, 4], view.dtype), (rgba) => {
    copyColours(rgba, pixels);
    if (channels === 2) rgba.sliced('..., 3').copyFrom(pixels.sliced('..., 1'));
    else rgba.sliced('..., 3').fill(view.itemsize === 1 ? 255 : 1);
    return rgba.toTypedArray();
  });
}

function rgbaOf(view: StridedMemoryView, copy: Copy): TypedArray {
  if (view.shape[2] !== 4) {
    mustCopy(
      copy,
      'ERR_LAYOUT',
      `an ImageData has 4 channels, and shape ${listed(view.shape)} has not`,
    );
    return expanded(view);
  }
  const bytes = view.toTypedArray({ copy });
  const buffer = bytes.buffer as ArrayBuffer;
  if (tagOf(buffer) === 'ArrayBuffer' && !buffer.resizable) return bytes;
  mustCopy(copy, 'ERR_ARGUMENT', 'an ImageData cannot hold a shared or resizable buffer');
  return bytes.slice();
}

/**
 * An `ImageData` over the same memory, if that is C-contiguous `[height, width, 4]` of uint8 or
 * float16. Grey, grey with alpha, and RGB are copied to RGBA. float16 runs from 0 to 1, and gives
 * the `pixelFormat` `'rgba-float16'`.
 *
 * @throws `ERR_DTYPE` or `ERR_LAYOUT` for an array that is no such picture; `ERR_UNAVAILABLE` if
 * the engine lacks the format or the `colorSpace`.
 * @example
 * ```ts
 * console.log(toImageData(StridedMemoryView.zeros([2, 4, 3], 'uint8')).width); // 4
 * ```
 */
export function toImageData(source: TensorLike, options?: ImageDataOptions): AnyImageData {
  const { colorSpace = 'srgb', ...others } = optionsOf(options, { copy: true, colorSpace: true });
  if (typeof colorSpace !== 'string')
    throw wrongKind('the option colorSpace', "a name, such as 'display-p3'", colorSpace);
  return viewing(source, others, (view, copy) => {
    checkPicture(view);
    const make = makerOf(view.itemsize === 2, colorSpace);
    const [height, width] = view.shape;
    return make(rgbaOf(view, copy), width, height) as AnyImageData;
  });
}
