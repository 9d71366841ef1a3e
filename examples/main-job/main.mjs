// One image, from sharp through Strided to NumPy and back: `node main.mjs [image]`.
import { mkdir, readFile, stat, writeFile } from 'node:fs/promises';
import { basename, extname, resolve } from 'node:path';
import { fromSharp, toSharp } from '@strided/adapters/sharp';
import sharp from 'sharp';
import { loadNpy, StridedMemoryView, saveNpyAsync, startPython } from 'strided';

const USAGE = 'Usage: npm start [image]   (with no image, it draws one)';

/** Larger images are shrunk as they decode, because the job keeps several float32 copies. */
const MOST_PIXELS = 2 ** 25;

const heading = (text) => console.log(`\n${text}`);
const say = (text) => console.log(`   ${text}`);
const hex = (address) => `0x${address.toString(16)}`;
const summary = (view) => `${view.dtype} [${view.shape.join(', ')}]`;

function check(holds, claim) {
  if (!holds) throw new Error(`a check failed: ${claim}`);
  say(`ok: ${claim}`);
}

/** Whether two typed arrays differ nowhere by more than `tolerance`. */
function agree(a, b, tolerance) {
  let at = 0;
  while (at < a.length && Math.abs(a[at] - b[at]) <= tolerance) at++;
  return at === a.length && at === b.length;
}

function drawSunset() {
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

async function readImage(path) {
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
async function decode(bytes, name) {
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
    const shrink = Math.sqrt(MOST_PIXELS / (size.width * size.height));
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

/** Python and NumPy, or else the reason why there are none. */
function findNumPy() {
  try {
    const py = startPython();
    return { py, np: py.import('numpy') };
  } catch (error) {
    if (error.code === 'ERR_UNAVAILABLE') return { problem: error.message };
    if (error.code !== 'ERR_PYTHON') throw error;
    return { problem: `${error.message.split('\n')[0]}; run \`pip install numpy\`` };
  }
}

/** Shows that NumPy and Node share `planes`, and returns what NumPy makes of them. */
function throughNumPy({ py, np }, planes, colours) {
  let array = np.from_dlpack(planes);
  // Older versions of NumPy mark all that they take by DLPack read-only.
  if (!array.flags.writeable) array = np.asarray(planes);
  const address = BigInt(array.ctypes.data);
  say(`Node's address:  ${hex(planes.ptr)}`);
  say(`NumPy's address: ${hex(address)}  (NumPy ${np.__version__}, in this process)`);
  check(address === planes.ptr, 'both sides have one address');

  const original = planes.get(0, 0, 0);
  planes.set([0, 0, 0], 42);
  check(array.item(0, 0, 0) === 42, 'Node wrote 42, and NumPy reads it');
  py.setItem(array, py.tuple(0, 0, 0), -7);
  check(planes.get(0, 0, 0) === -7, 'NumPy wrote -7, and Node reads it');
  planes.set([0, 0, 0], original);

  const brighter = py.eval('np.concatenate([np.sqrt(a[:n]), a[n:]])', { np, a: array, n: colours });
  const result = StridedMemoryView.from(brighter);
  const isShared = result.ptr === BigInt(brighter.ctypes.data);
  check(isShared, 'NumPy brightened the picture with np.sqrt, and Node views the result in place');
  return result;
}

/** Has `write` write a file under out/, stepping aside if that name leads to the input. */
async function save(extension, input, write) {
  const name = input === undefined ? 'sunset' : basename(input, extname(input));
  const stem = [...name].slice(0, 50).join('');
  const source = input === undefined ? null : await stat(input, { bigint: true });
  for (let count = 1; ; count++) {
    const path = resolve('out', `${stem}-strided${count > 1 ? `-${count}` : ''}.${extension}`);
    const existing = await stat(path, { bigint: true }).catch(() => null);
    if (existing && existing.ino === source?.ino && existing.dev === source.dev) continue;
    try {
      await mkdir('out', { recursive: true });
      await write(path);
      return path;
    } catch (error) {
      const { code } = error.cause ?? error;
      throw new Error(`cannot write ${path} (${code}); run this from another directory`);
    }
  }
}

/** What one would write without Strided: crop, flip, reorder and scale, an element at a time. */
function plainLoop(planes, pixels, [, fullWidth, channels], { top, left, height, width }, scale) {
  let to = 0;
  for (let channel = 0; channel < channels; channel++) {
    for (let y = top + height - 1; y >= top; y--) {
      let from = (y * fullWidth + left) * channels + channel;
      for (let x = 0; x < width; x++, from += channels) planes[to++] = pixels[from] * scale;
    }
  }
  return planes;
}

/** The milliseconds of the quickest run, out of the 3 to 50 that fit a fifth of a second. */
function quickest(run) {
  let best = Infinity;
  const end = performance.now() + 200;
  for (let count = 0; count < 3 || (count < 50 && performance.now() < end); count++) {
    const start = performance.now();
    run();
    best = Math.min(best, performance.now() - start);
  }
  return Math.max(best, 1e-6);
}

function race(runners, bytes) {
  const times = Object.entries(runners).map(([name, run]) => [name, quickest(run)]);
  for (const [name, time] of times) {
    const ratio = name === 'Strided' ? '' : `   ${(time / times[0][1]).toFixed(1)}x Strided's time`;
    const speed = (bytes / time / 1e6).toFixed(2).padStart(7);
    say(`${name.padEnd(16)}${time.toFixed(3).padStart(9)} ms ${speed} GB/s${ratio}`);
  }
  if (bytes < 2 ** 18) say('An image this small times the call more than the copy.');
}

async function main(input) {
  const name = input === undefined ? 'a sunset drawn for the occasion' : resolve(input);
  const bytes = input === undefined ? await drawSunset() : await readImage(input);
  const { pixels, notes } = await decode(bytes, name);
  heading(`1. Decode with sharp: ${name}`);
  say(`${summary(pixels)} (height, width, channels), viewed in sharp's own buffer`);
  for (const note of notes) say(note);

  heading('2. Crop to the middle and flip upside down, with no copy');
  const [fullHeight, fullWidth, channels] = pixels.shape;
  const [top, left] = [fullHeight >> 3, fullWidth >> 3];
  const crop = { top, left, height: fullHeight - 2 * top, width: fullWidth - 2 * left };
  const cropped = pixels.sliced(`${top}:${top + crop.height}, ${left}:${left + crop.width}`);
  const flipped = cropped.sliced('::-1');
  say(`${summary(flipped)} with strides [${flipped.strides.join(', ')}]`);
  const corner = ((top + crop.height - 1) * fullWidth + left) * channels * pixels.itemsize;
  check(flipped.ptr === pixels.ptr + BigInt(corner), 'it points into the same buffer');

  heading('3. Copy HWC to CHW, and scale to floats from 0 to 1, in one pass');
  const white = 2 ** (8 * pixels.itemsize) - 1;
  const scale = 1 / white;
  const source = flipped.permuted([2, 0, 1]);
  const planes = source.copy({ dtype: 'float32', scale });
  say(`${summary(planes)} (channels, height, width)`);
  const [values, expected] = [pixels.toTypedArray(), new Float32Array(planes.size)];
  const loop = () => plainLoop(expected, values, pixels.shape, crop, scale);
  check(agree(planes.toTypedArray(), loop(), 1e-6), 'every value matches a plain JavaScript loop');

  heading('4. Hand it to NumPy, with no copy');
  const python = findNumPy();
  const { py, np } = python;
  const colours = channels < 3 ? 1 : 3;
  if (!np) say(`Skipped, as there is no usable Python with NumPy: ${python.problem}`);
  const result = np ? throughNumPy(python, planes, colours) : planes;

  heading('5. Time the copy of step 3');
  const runners = { Strided: () => planes.copyFrom(source, { cast: true, scale }) };
  const numpyPlanes = np?.empty(planes.shape, 'float32');
  if (np) {
    const operands = [np.asarray(source), py.eval('np.full(1, s, "f4")', { np, s: scale })];
    const multiply = np.multiply;
    runners.NumPy = () => py.release(multiply(...operands, numpyPlanes));
  }
  race({ ...runners, 'JavaScript loop': loop }, expected.byteLength);
  if (np) check(Boolean(np.allclose(numpyPlanes, planes)), 'NumPy computed the same values');

  heading(`6. Copy ${np ? "NumPy's result" : 'it'} back to HWC pixels, and write a PNG`);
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

  heading('7. Save the planes of step 3 as a .npy file');
  const npyPath = await save('npy', input, (to) => saveNpyAsync(to, planes));
  const loaded = np ? StridedMemoryView.from(np.load(npyPath)) : loadNpy(npyPath);
  check(loaded.equals(planes), `${np ? 'NumPy' : 'Strided'} reads the same planes back`);

  console.log(`\nSaved ${npyPath}\nWrote ${path}`);
  if (!np) console.log('The NumPy step was skipped; step 4 says why.');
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
