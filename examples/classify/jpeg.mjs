// Decodes a JPEG to the bytes that transformers' `load_image` gets from Pillow: upright, and RGB.
import { readFile } from 'node:fs/promises';
import { fromSharp } from '@strided/adapters/sharp';
import sharp from 'sharp';
import { StridedMemoryView } from 'strided';

const REASONS = {
  ENOENT: 'there is no such file',
  EISDIR: 'it is a directory; name the JPEGs in it',
  EACCES: 'permission denied',
};

/** sharp would convert CMYK through a printer's profile. Pillow multiplies what the inks let through. */
async function rgbOfInks(image) {
  const inks = await fromSharp(image.pipelineColourspace('cmyk').toColourspace('cmyk'));
  const [height, width] = inks.shape;
  const cmyk = inks.toTypedArray();
  const rgb = new Uint8Array(height * width * 3);
  for (let from = 0, to = 0; to < rgb.length; from += 4) {
    const light = (255 - cmyk[from + 3]) / 255;
    for (let ink = 0; ink < 3; ink++) rgb[to++] = Math.round((255 - cmyk[from + ink]) * light);
  }
  inks.close();
  return StridedMemoryView.fromTypedArray(rgb, { shape: [height, width, 3] });
}

/** The pixels of a file, as uint8 `[height, width, 3]`. */
export async function readJpeg(path) {
  const bytes = await readFile(path).catch((error) => {
    throw new Error(`cannot read ${path}: ${REASONS[error.code] ?? error.message}`);
  });
  if (bytes[0] !== 0xff || bytes[1] !== 0xd8) throw new Error(`${path} is not a JPEG`);
  try {
    // Pillow applies no colour profile, and decodes a file that only draws warnings.
    const image = sharp(bytes, { autoOrient: true, ignoreIcc: true, failOn: 'error' });
    const { space } = await image.metadata();
    return await (space === 'cmyk' ? rgbOfInks(image) : fromSharp(image));
  } catch (error) {
    throw new Error(`cannot decode ${path}: ${(error.cause ?? error).message.split('\n')[0]}`);
  }
}
