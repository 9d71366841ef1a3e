/** Runs a sharp pipeline to raw pixels, without the losses of sharp's own raw output. */

import { StridedError } from '@strided/layout';
import sharp, { type OutputInfo, type Sharp } from 'sharp';
import { closing } from '../common/arguments.js';
import { viewOf } from '../common/incoming.js';

/** What `raw().toBuffer({ resolveWithObject: true })` gives. */
export interface RawImage {
  data: Uint8Array;
  info: Pick<OutputInfo, 'format' | 'width' | 'height' | 'channels'> & { depth?: string };
}

/** The settings of a pipeline, for which sharp has no getters. */
interface Settings {
  colourspace: string;
  greyscale: boolean;
  rawDepth: string;
  input: { buffer?: unknown };
}

/** The live settings of a pipeline. */
function settingsOf(image: Sharp): Settings {
  return (image as Sharp & { options: Settings }).options;
}

function depthOf(colourspace: string): string {
  return colourspace.endsWith('16') ? 'ushort' : 'uchar';
}

/**
 * Makes a plain `raw()` give the depth of whichever colour space is chosen last, in clones too. By
 * itself it would clip 16 bits to 255, and `raw({ depth })` would stop `toFile()` choosing a format.
 */
export function withDepthOfColourspace(image: Sharp, given?: string): Sharp {
  const settings = settingsOf(image);
  const { clone } = image;
  let chosen = given;
  Object.defineProperty(settings, 'rawDepth', {
    enumerable: true,
    get: () => chosen ?? depthOf(settings.colourspace),
    set: (depth: string) => {
      chosen = depth;
    },
  });
  image.clone = () => withDepthOfColourspace(clone.call(image), chosen);
  return image;
}

/** A pipeline whose settings can change. `clone()` copies the input, so only a stream uses it. */
function fork(image: Sharp): Sharp {
  const settings = settingsOf(image);
  if (Array.isArray(settings.input.buffer)) return image.clone();
  return Object.assign(Object.create(image), { options: { ...settings } });
}

/** The colour spaces that `keepFormat` keeps. Others, such as CMYK, become sRGB. */
const KEPT = ['b-w', 'grey16', 'srgb', 'rgb16', 'scrgb'];

function rawOf(image: Sharp): Promise<RawImage> {
  return image.raw().toBuffer({ resolveWithObject: true });
}

/** Raw output drops the alpha of 8-bit grey, and PNG output does not. */
async function greyWithAlpha(image: Sharp): Promise<RawImage> {
  const png = await image.png({ compressionLevel: 0, palette: false, force: true }).toBuffer();
  const { data, info } = await rawOf(sharp(png, { limitInputPixels: false, ignoreIcc: true }));
  const shape = [info.height, info.width, info.channels];
  return closing(viewOf<'uint8'>(data, { shape }), (colour) => {
    const grey = colour.sliced('...', '::3');
    return { data: grey.toTypedArray(), info: { ...info, channels: grey.shape[2] as 1 | 2 } };
  });
}

async function run(image: Sharp, keepFormat: boolean): Promise<RawImage> {
  const settings = settingsOf(image);
  // What the pipeline asks for itself comes first. It cannot be told from sharp's defaults.
  if (keepFormat && settings.colourspace === 'srgb') {
    const { space, depth } = await image.metadata();
    if (KEPT.includes(space)) {
      image.toColourspace(space);
      if (settings.rawDepth === 'uchar') image.raw({ depth });
    }
  }
  if (settings.rawDepth === 'uchar') {
    // At the default depth, 16-bit values would be clipped to 255.
    settings.rawDepth = depthOf(settings.colourspace);
    const isGrey = settings.colourspace === 'b-w' && !settings.greyscale;
    if (isGrey && (await image.metadata()).channels === 2) return greyWithAlpha(image);
  }
  return rawOf(image);
}

/** The pixels that a pipeline yields. */
export async function decode(image: Sharp, keepFormat: boolean): Promise<RawImage> {
  try {
    return await run(fork(image), keepFormat);
  } catch (cause) {
    if (cause instanceof StridedError) throw cause;
    const message = `sharp could not produce the pixels: ${(cause as Error).message}`;
    throw new StridedError('ERR_ARGUMENT', message, { cause });
  }
}
