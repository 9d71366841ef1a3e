// Makes a vision model's input with `resize`, and has the real Pillow make it too.
import { resize, StridedMemoryView } from 'strided';
import { check, say, summary, withoutTrace } from './report.mjs';

const SIDE = 224;
const RESIZING = { size: [SIDE, SIDE], filter: 'bicubic' };
const IMAGENET = { mean: [0.485, 0.456, 0.406], std: [0.229, 0.224, 0.225] };

/** A view of three channels: it leaves alpha out, and repeats grey. */
function asRgb(pixels) {
  const [height, width, channels] = pixels.shape;
  return pixels.sliced(channels < 3 ? ':, :, :1' : ':, :, :3').broadcastTo([height, width, 3]);
}

function resizeInPillow(Image, array) {
  let image = Image.fromarray(array);
  const { height, width } = image;
  const goesDownFirst = height > SIDE && height - SIDE > 2 * (width - SIDE);
  // Each pass rounds to bytes, so their order shows in the result.
  if (goesDownFirst && Number.parseInt(Image.__version__, 10) < 13) {
    say('This Pillow is asked to resize down and then across, as Pillow 13 and Strided do here');
    image = image.resize([width, SIDE], Image.BICUBIC);
  }
  return image.resize([SIDE, SIDE], Image.BICUBIC);
}

function compareWithPillow({ py, np }, rgb, input) {
  let Image;
  try {
    Image = py.import('PIL.Image');
  } catch (error) {
    if (error.code !== 'ERR_PYTHON') throw error;
    say(`Not compared with Pillow: ${withoutTrace(error)}`);
    return;
  }
  const theirs = np.array(resizeInPillow(Image, np.asarray(rgb)));
  const isSame = resize(rgb, RESIZING).equals(StridedMemoryView.from(theirs));
  check(isSame, `Pillow ${Image.__version__} resizes to the same bytes`);
  const names = { np, theirs, ours: np.asarray(input.permuted([1, 2, 0])), ...IMAGENET };
  const gap = py.eval('float(np.abs((theirs / 255 - mean) / std - ours).max())', names);
  check(gap < 1e-5, `NumPy normalises those to the same values, within ${gap.toExponential(1)}`);
}

/** Resizes and normalises `pixels`, and compares the result with Python's if there is one. */
export function prepareForModel(pixels, python) {
  const isDeep = pixels.itemsize > 1;
  if (isDeep) say('Its 16 bits are rounded to 8 first');
  const bytes = isDeep ? pixels.copy({ dtype: 'uint8', scale: 1 / 257, round: 'nearest' }) : pixels;
  const rgb = asRgb(bytes);
  const input = resize(rgb, { ...RESIZING, ...IMAGENET, channels: 'first' });
  say(`${summary(input)} (channels, height, width), bicubic, with ImageNet's mean and deviation`);
  if (python.np) compareWithPillow(python, rgb, input);
  else say('Not compared with Pillow, as there is no usable Python with NumPy');
  input.close();
  if (isDeep) bytes.close();
}
