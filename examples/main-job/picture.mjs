// Gets the picture, and decodes it.
import { readFile } from 'node:fs/promises';
import { resolve } from 'node:path';
import { fromSharp } from '@strided/adapters/sharp';
import sharp from 'sharp';

/** Larger images are shrunk as they decode, because the job keeps several float32 copies. */
const MOST_PIXELS = 2 ** 25;

/** So are longer ones, because `resize` takes up to 2 ** 20 pixels along a side. */
const LONGEST_SIDE = 1e6;

/** A JPEG for when none is given. */
export function drawSunset() {
  const svg = `<svg xmlns="http://www.w3.org/2000/svg" width="1920" height="1080">
    <linearGradient id="sky" x2="0" y2="1">
      <stop stop-color="#141c52"/><stop offset="0.75" stop-color="#f2703a"/>
    </linearGradient>
    <rect width="1920" height="1080" fill="url(#sky)"/>
    <circle cx="1240" cy="520" r="170" fill="#ffd560"/>
    <path d="M0 760 420 400 760 720 1040 560 1500 800 1920 600V1080H0Z" fill="#3a2450"/>
    <path d="M0 900 600 700 1180 920 1620 780 1920 880V1080H0Z" fill="#140e26"/>
  </svg>`;
  return sharp(Buffer.from(svg)).jpeg({ quality: 95 }).toBuffer();
}

/** The bytes of a file, or a plain error. */
export async function readImage(path) {
  const reasons = {
    ENOENT: 'there is no such file',
    ENOTDIR: 'there is no such file',
    EISDIR: 'it is a directory; name an image in it',
    EACCES: 'permission denied',
  };
  const bytes = await readFile(path).catch((error) => {
    throw new Error(`cannot read ${resolve(path)}: ${reasons[error.code] ?? error.message}`);
  });
  if (bytes.length === 0) throw new Error(`cannot read ${resolve(path)}: the file is empty`);
  return bytes;
}

/** The pixels, upright, and notes on what it took to get them. */
export async function decode(bytes, name) {
  try {
    const image = sharp(bytes, { autoOrient: true, failOn: 'error', limitInputPixels: false });
    const { autoOrient: size, depth, orientation, pages, space } = await image.metadata();
    const notes = [];
    if (orientation > 1) notes.push('turned upright, as its EXIF data asks');
    if (pages > 1) notes.push(`the first of its ${pages} frames`);
    if (space === 'cmyk') notes.push('converted from CMYK to RGB');
    const keepFormat = depth === 'uchar' || depth === 'ushort';
    if (!keepFormat && (space === 'b-w' || space === 'grey16')) {
      // Such values have no agreed range, and sharp would show floats from 0 to 1 as black.
      const [{ min, max }] = (await image.stats()).channels;
      const gain = 255 / (max - min || 1);
      image.linear(gain, -min * gain);
      notes.push(`its ${depth} values stretched to 8 bits`);
    }
    const shrink = Math.min(
      Math.sqrt(MOST_PIXELS / (size.width * size.height)),
      LONGEST_SIDE / Math.max(size.width, size.height),
    );
    if (shrink < 1) {
      const [width, height] = [size.width, size.height].map((side) => Math.ceil(side * shrink));
      image.resize(width, height, { fit: 'fill' });
      notes.push(`shrunk from ${size.width} x ${size.height}, to spare memory`);
    }
    return { pixels: await fromSharp(image, { keepFormat }), notes };
  } catch (error) {
    const reason = (error.cause ?? error).message.split('\n')[0].replace(/^Input buffer /, 'it ');
    throw new Error(
      `cannot decode ${name}, which is damaged or in no format that sharp reads (${reason.trim()})`,
    );
  }
}
