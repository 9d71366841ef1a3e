/**
 * Images of sharp, as `[height, width, channels]`.
 *
 * ```ts
 * using pixels = await fromSharp(sharp('in.jpg').resize(224, 224));
 * await toSharp(pixels.sliced('::-1')).toFile('flipped.png');
 * ```
 *
 * @module
 */

import { StridedError, type TypedArray } from '@strided/layout';
import type { StridedMemoryView, TensorLike } from '@strided/memoryview';
import sharp, { type Channels, type Sharp } from 'sharp';
import {
  type AdapterOptions,
  type Copy,
  flagOf,
  listed,
  optionsOf,
  viewing,
  wrongKind,
} from './common/arguments.js';
import { rebased } from './common/buffers.js';
import { isWindow, viewOf } from './common/incoming.js';
import { denseArray, nativeName } from './common/outgoing.js';
import { decode, type RawImage, withDepthOfColourspace } from './sharp/pipeline.js';

export type { AdapterOptions, RawImage };

/** The options of {@link fromSharp}. */
export interface FromSharpOptions extends AdapterOptions {
  /** Keeps a greyscale input grey and a deep one deep, where sharp would give 8-bit sRGB. */
  keepFormat?: boolean;
}

const DTYPES = {
  uchar: 'uint8',
  char: 'int8',
  ushort: 'uint16',
  short: 'int16',
  uint: 'uint32',
  int: 'int32',
  float: 'float32',
  double: 'float64',
} as const;

/** The dtypes of sharp's raw output. */
export type SharpName = (typeof DTYPES)[keyof typeof DTYPES];

function viewOfRaw(raw: RawImage, copy: Copy): StridedMemoryView<SharpName> {
  if (!isWindow(raw?.data) || typeof raw.info?.format !== 'string') {
    throw wrongKind('fromSharp', 'a pipeline such as sharp(input), or its { data, info }', raw);
  }
  const { format, height, width, channels, depth = 'uchar' } = raw.info;
  if (format !== 'raw') {
    const message = `the data is encoded as ${format}; pass sharp(data) to decode it`;
    throw new StridedError('ERR_ARGUMENT', message);
  }
  const dtype = DTYPES[depth as keyof typeof DTYPES];
  if (dtype === undefined) {
    const message = `cannot view pixels of depth ${depth}; ask raw() for one of ${Object.keys(DTYPES).join(', ')}`;
    throw new StridedError('ERR_DTYPE', message);
  }
  return viewOf(raw.data, { dtype, shape: [height, width, channels] }, copy);
}

/**
 * Runs a pipeline, which is left as it was, and views its output as `[height, width, channels]`.
 * That is 8-bit sRGB unless the pipeline or `keepFormat` says otherwise. It also takes the
 * `{ data, info }` of a pipeline that has run.
 *
 * @throws Rejects with `ERR_ARGUMENT` if the pipeline fails, or for a value that is none.
 * @example
 * ```ts
 * import sharp from 'sharp';
 *
 * const image = sharp({ create: { width: 4, height: 2, channels: 3, background: 'teal' } });
 * console.log((await fromSharp(image)).shape); // [ 2, 4, 3 ]
 * ```
 */
export async function fromSharp(
  image: Sharp | RawImage,
  options?: FromSharpOptions,
): Promise<StridedMemoryView<SharpName>> {
  const given = optionsOf(options, { copy: true, keepFormat: true });
  const copy = flagOf(given, 'copy');
  const keepFormat = flagOf(given, 'keepFormat') === true;
  if (typeof (image as Sharp)?.raw !== 'function') return viewOfRaw(image as RawImage, copy);
  // Nothing else holds the output, so it is as good as a copy.
  return viewOfRaw(await decode(image as Sharp, keepFormat), undefined);
}

function sizeOf({ shape }: StridedMemoryView): Record<'height' | 'width', number> & {
  channels: Channels;
} {
  const [height, width, channels = 1] = shape;
  const isImage = shape.length === 2 || shape.length === 3;
  if (isImage && channels <= 4 && shape.every((extent) => extent >= 1 && extent <= 1e8)) {
    return { height, width, channels: channels as Channels };
  }
  const isPlanar = shape.length === 3 && height <= 4 && channels > 4;
  const hint = isPlanar ? '; if channels come first, pass permuted([1, 2, 0])' : '';
  throw new StridedError(
    'ERR_LAYOUT',
    'an image is [height, width] or [height, width, channels], with 1 to 4 channels and 1 to 1e8 ' +
      `pixels a side, got shape ${listed(shape)}${hint}`,
  );
}

function aliasIfAligned(view: StridedMemoryView): TypedArray | undefined {
  try {
    return view.toTypedArray({ copy: false });
  } catch (error) {
    if ((error as StridedError).code === 'ERR_LAYOUT') return undefined;
    throw error;
  }
}

/**
 * A pipeline that reads `[height, width]` or `[height, width, 1 to 4]` pixels of uint8 or uint16
 * when it runs. Its output keeps their depth, and stays grey if they are.
 *
 * @throws `ERR_DTYPE` for floats, which `copy({ dtype: 'uint8', scale: 255 })` converts;
 * `ERR_LAYOUT` for another shape.
 * @example
 * ```ts
 * const { info } = await toSharp(StridedMemoryView.zeros([2, 4, 3], 'uint8')).png().toBuffer({ resolveWithObject: true });
 * console.log(info.format, info.width); // png 4
 * ```
 */
export function toSharp(source: TensorLike, options?: AdapterOptions): Sharp {
  return viewing(source, options, (view, copy) => {
    const name = nativeName(view);
    if (name !== 'uint8' && name !== 'uint16') {
      // sharp would read any other type on a scale of 0 to 65535, and make floats of 0 to 1 black.
      throw new StridedError(
        'ERR_DTYPE',
        `sharp takes no ${view.dtype} pixels, only uint8 and uint16; for values from 0 to 1, pass ` +
          "copy({ dtype: 'uint8', scale: 255, bias: 0.5 })",
      );
    }
    const raw = sizeOf(view);
    // sharp only reads, so read-only memory needs no copy.
    const isReadable = view.readonly && view.layout.isContiguousC && view.isHostAccessible;
    const isAliased = copy === undefined && isReadable && view.dtype.name === name;
    const pixels = (isAliased && aliasIfAligned(view)) || denseArray(view, name, copy);
    const image = sharp(rebased(pixels, copy) as Uint8Array, { raw, limitInputPixels: false });
    const isGrey = raw.channels < 3;
    if (name === 'uint8') return isGrey ? image.toColourspace('b-w') : image;
    return withDepthOfColourspace(image.toColourspace(isGrey ? 'grey16' : 'rgb16'));
  });
}
