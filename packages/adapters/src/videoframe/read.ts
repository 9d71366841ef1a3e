/** The three ways to get RGB out of an open frame. */

import { fromYuvAsync, type PlaneLayout } from '@strided/image';
import { StridedLayout } from '@strided/layout';
import { StridedMemoryView } from '@strided/memoryview';
import type { Formula } from './route.js';
import type { ColorSpace, Frame } from './types.js';

type Picture = Promise<StridedMemoryView<'uint8'>>;

/** The visible rectangle's bytes, and where its planes lie among them. */
async function copied(
  frame: Frame,
  options?: { format: 'RGBX' },
): Promise<[Uint8Array, PlaneLayout[]]> {
  const bytes = new Uint8Array(frame.allocationSize(options));
  return [bytes, await frame.copyTo(bytes, options)];
}

/** Takes `channels`, a slice, from pixels of four bytes. */
export async function readRgb(frame: Frame, channels: string, as?: { format: 'RGBX' }): Picture {
  const [bytes, planes] = await copied(frame, as);
  // An older engine ignores the option, and gives its planes of YUV.
  if (planes.length !== 1) throw new Error(`it does not convert ${frame.format} to RGB`);
  const { height, width } = frame.visibleRect;
  const [{ offset, stride }] = planes;
  const layout = new StridedLayout([height, width, 4], [stride, 4, 1], 1, offset);
  const stored = StridedMemoryView.fromTypedArray(bytes);
  try {
    return await stored.view({ layout }).sliced(`..., ${channels}`).copyAsync({ order: 'C' });
  } finally {
    stored.close();
  }
}

/** Converts 8-bit 4:2:0, with the same result in every engine. */
export async function readYuv(frame: Frame, formula: Formula): Picture {
  const [bytes, planes] = await copied(frame);
  const { height, width } = frame.visibleRect;
  // A fourth plane is alpha.
  return fromYuvAsync(bytes, { ...formula, height, width, planes: planes.slice(0, 3) });
}

/** A new frame of the same class, which may be another realm's. */
function derived(frame: Frame, source: Frame | Uint8Array, settings: object): Frame {
  return new (frame.constructor as new (...args: unknown[]) => Frame)(source, settings);
}

/** Only a frame that is made from bytes can be given a colour space. */
async function relabelled(frame: Frame, colorSpace: ColorSpace): Promise<Frame> {
  const [bytes, layout] = await copied(frame);
  const { height: codedHeight, width: codedWidth } = frame.visibleRect;
  const settings = { codedHeight, codedWidth, layout, colorSpace, timestamp: 0 };
  return derived(frame, bytes, { format: frame.format, ...settings });
}

/** Has the browser convert to sRGB, from `colorSpace` if that is given. */
export async function readByBrowser(frame: Frame, colorSpace?: ColorSpace): Picture {
  const labelled = colorSpace && (await relabelled(frame, colorSpace));
  let opaque: Frame | undefined;
  try {
    // The browser would multiply the colours by alpha, and so lose them where that is low.
    opaque = derived(frame, labelled ?? frame, { alpha: 'discard' });
    return await readRgb(opaque, ':3', { format: 'RGBX' });
  } finally {
    opaque?.close();
    labelled?.close();
  }
}
