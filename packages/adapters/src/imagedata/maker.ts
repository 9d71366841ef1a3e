/** Makes an `ImageData` that has the settings asked for, or none. */

import { StridedError, type TypedArray } from '@strided/layout';
import { describe } from '../common/arguments.js';
import { withHalves } from '../common/outgoing.js';
import { imageDataClass, type Settings } from './class.js';

const DEFAULTS: Settings = { colorSpace: 'srgb', pixelFormat: 'rgba-unorm8' };

/** Tries a setting on one pixel. An older engine ignores it, which only the result shows. */
function check(name: keyof Settings, value: string, pixel: ArrayBufferView, remedy: string): void {
  const ImageData = imageDataClass();
  let cause: unknown;
  try {
    if (new ImageData(pixel, 1, 1, { ...DEFAULTS, [name]: value })[name] === value) return;
  } catch (error) {
    cause = error;
  }
  const message = `this engine's ImageData has no ${name} ${describe(value)}; ${remedy}`;
  throw new StridedError('ERR_UNAVAILABLE', message, { cause });
}

/** A function from RGBA to an `ImageData` over it. A missing feature is refused before any copy. */
export function makerOf(
  isFloat16: boolean,
  colorSpace: string,
): (rgba: TypedArray, width: number, height: number) => object {
  const ImageData = imageDataClass();
  const pixelFormat = isFloat16 ? 'rgba-float16' : DEFAULTS.pixelFormat;
  if (colorSpace !== DEFAULTS.colorSpace) {
    const remedy = "most have 'display-p3', and all have 'srgb'";
    check('colorSpace', colorSpace, new Uint8ClampedArray(4), remedy);
  }
  if (isFloat16) {
    const remedy = "pass copy({ dtype: 'uint8', scale: 255, round: 'nearest' })";
    check('pixelFormat', pixelFormat, withHalves(new Uint16Array(4), 'float16'), remedy);
  }
  return (rgba, width, height) => {
    const { buffer, byteOffset, length } = rgba;
    const data = isFloat16 ? rgba : new Uint8ClampedArray(buffer, byteOffset, length);
    return new ImageData(data, width, height, { colorSpace, pixelFormat });
  };
}
