// Decodes a file with the browser's own decoders, to the colours that it stores.
import { fromVideoFrame } from '@strided/adapters/videoframe';

/** The planes of a larger picture would take over 768 MiB at its own size. */
const MOST_PIXELS = 2 ** 26;

const CHOOSE = 'Choose a PNG, JPEG, WebP, GIF or AVIF file.';

/** Waits only for the size, so a huge picture is refused before it is decoded. */
async function checkSize(file) {
  const image = new Image();
  image.src = URL.createObjectURL(file);
  try {
    await new Promise((onload, onerror) => Object.assign(image, { onload, onerror }));
  } catch {
    const what = 'is not a picture that this browser can read, or is cut short';
    throw new Error(`${file.name} ${file.size === 0 ? 'is empty' : what}. ${CHOOSE}`);
  } finally {
    URL.revokeObjectURL(image.src);
  }
  const { naturalWidth: width, naturalHeight: height } = image;
  if (width * height <= MOST_PIXELS) return;
  const most = MOST_PIXELS.toLocaleString('en');
  throw new Error(
    `${file.name} is ${width} by ${height} pixels, and this page takes ${most} at most.`,
  );
}

/** A canvas would convert the colours, and lose those of transparent pixels. A frame keeps them. */
async function frameOf(file) {
  const asStored = { colorSpaceConversion: 'none', premultiplyAlpha: 'none' };
  // Unlike an <img>, this refuses a file of which a part is missing.
  const bitmap = await createImageBitmap(file, asStored).catch(() => {
    throw new Error(`${file.name} is cut short or damaged. Choose a whole copy of it.`);
  });
  try {
    return new VideoFrame(bitmap, { timestamp: 0 });
  } finally {
    bitmap.close();
  }
}

/** The frame has the EXIF orientation as a clockwise rotation, and then a flip. Both are views. */
function upright(pixels, { rotation = 0, flip = false }) {
  let turned = pixels;
  for (let angle = 0; angle < rotation; angle += 90)
    turned = turned.permuted([1, 0, 2]).sliced(':, ::-1');
  return flip ? turned.sliced(':, ::-1') : turned;
}

/** A file's pixels, upright, as uint8 `[height, width, 3]`. Throws an error whose message is for the user. */
export async function decodePicture(file) {
  if (typeof VideoFrame === 'undefined')
    throw new Error('This page needs WebCodecs, which this browser lacks. Use a newer one.');
  if (file.type === 'image/svg+xml')
    throw new Error(`${file.name} is a drawing, which stores no pixels. ${CHOOSE}`);
  await checkSize(file);
  const frame = await frameOf(file);
  try {
    // Every later resize reads along the rows, so a turned picture is put in that order once.
    return upright(await fromVideoFrame(frame), frame).contiguous();
  } finally {
    frame.close();
  }
}
