// One image, from sharp through Strided to NumPy and back: `node main.mjs [image]`.
import { readFile, writeFile } from 'node:fs/promises';
import { resolve } from 'node:path';
import { fromSharp, toSharp } from '@strided/adapters/sharp';
import sharp from 'sharp';
import { loadNpy, StridedMemoryView, saveNpyAsync } from 'strided';
import { prepareForModel } from './model-input.mjs';
import { findNumPy, throughNumPy } from './numpy.mjs';
import { decode, drawSunset, readImage } from './picture.mjs';
import { agree, check, heading, say, summary } from './report.mjs';
import { save } from './save.mjs';
import { plainLoop, race } from './timing.mjs';

const USAGE = 'Usage: npm start [image]   (with no image, it draws one)';

async function main(input) {
  const name = input === undefined ? 'a sunset drawn for the occasion' : resolve(input);
  const bytes = input === undefined ? await drawSunset() : await readImage(input);
  const { pixels, notes } = await decode(bytes, name);
  heading(`1. Decode with sharp: ${name}`);
  say(`${summary(pixels)} (height, width, channels), viewed in sharp's own buffer`);
  for (const note of notes) say(note);

  heading('2. Resize and normalise it for a model, in one pass');
  const python = findNumPy();
  const { py, np } = python;
  prepareForModel(pixels, python);

  heading('3. Crop the original to its middle and flip upside down, with no copy');
  const [fullHeight, fullWidth, channels] = pixels.shape;
  const [top, left] = [fullHeight >> 3, fullWidth >> 3];
  const crop = { top, left, height: fullHeight - 2 * top, width: fullWidth - 2 * left };
  const cropped = pixels.sliced(`${top}:${top + crop.height}, ${left}:${left + crop.width}`);
  const flipped = cropped.sliced('::-1');
  say(`${summary(flipped)} with strides [${flipped.strides.join(', ')}]`);
  const corner = ((top + crop.height - 1) * fullWidth + left) * channels * pixels.itemsize;
  check(flipped.ptr === pixels.ptr + BigInt(corner), 'it points into the same buffer');

  heading('4. Copy HWC to CHW, and scale to floats from 0 to 1, in one pass');
  const white = 2 ** (8 * pixels.itemsize) - 1;
  const scale = 1 / white;
  const source = flipped.permuted([2, 0, 1]);
  const planes = source.copy({ dtype: 'float32', scale });
  say(`${summary(planes)} (channels, height, width)`);
  const [values, expected] = [pixels.toTypedArray(), new Float32Array(planes.size)];
  const loop = () => plainLoop(expected, values, pixels.shape, crop, scale);
  check(agree(planes.toTypedArray(), loop(), 1e-6), 'every value matches a plain JavaScript loop');

  heading('5. Hand it to NumPy, with no copy');
  const colours = channels < 3 ? 1 : 3;
  if (!np) say(`Skipped, as there is no usable Python with NumPy: ${python.problem}`);
  const result = np ? throughNumPy(python, planes, colours) : planes;

  heading('6. Time the copy of step 4');
  const runners = { Strided: () => planes.copyFrom(source, { cast: true, scale }) };
  const numpyPlanes = np?.empty(planes.shape, 'float32');
  if (np) {
    const operands = [np.asarray(source), py.eval('np.full(1, s, "f4")', { np, s: scale })];
    const multiply = np.multiply;
    runners.NumPy = () => py.release(multiply(...operands, numpyPlanes));
  }
  race({ ...runners, 'JavaScript loop': loop }, expected.byteLength);
  if (np) check(Boolean(np.allclose(numpyPlanes, planes)), 'NumPy computed the same values');

  heading(`7. Copy ${np ? "NumPy's result" : 'it'} back to HWC pixels, and write a PNG`);
  const image = result
    .permuted([1, 2, 0])
    .copy({ dtype: pixels.dtype, scale: white, round: 'nearest' });
  const png = await toSharp(image).png().toBuffer();
  const path = await save('png', input, (to) => writeFile(to, png));
  const written = sharp(await readFile(path), { limitInputPixels: false });
  const reread = await fromSharp(written, { keepFormat: true });
  const brightened = np ? colours * crop.height * crop.width : 0;
  for (let at = 0; at < brightened; at++) expected[at] = Math.sqrt(expected[at]);
  const found = reread.permuted([2, 0, 1]).copy({ dtype: 'float32', scale });
  const isRight = agree(found.toTypedArray(), expected, 0.51 * scale);
  check(isRight, 'the file decodes to the expected pixels');

  heading('8. Save the planes of step 4 as a .npy file');
  const npyPath = await save('npy', input, (to) => saveNpyAsync(to, planes));
  const loaded = np ? StridedMemoryView.from(np.load(npyPath)) : loadNpy(npyPath);
  check(loaded.equals(planes), `${np ? 'NumPy' : 'Strided'} reads the same planes back`);

  console.log(`\nSaved ${npyPath}\nWrote ${path}`);
  if (!np) console.log('The NumPy step was skipped; step 5 says why.');
  for (const view of [pixels, planes, result, image, reread, found, loaded]) view.close();
}

const inputs = process.argv.slice(2);
try {
  if (inputs[0] === '--help' || inputs[0] === '-h') console.log(USAGE);
  else if (inputs.length > 1)
    throw new Error(`give one image, and quote a path with spaces. ${USAGE}`);
  else await main(inputs[0]);
} catch (error) {
  console.error(`Error: ${error.message.replaceAll(/\s*\n\s*/g, ' ')}`);
  process.exitCode = 1;
}
