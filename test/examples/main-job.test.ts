import { mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import sharp from 'sharp';
import { describe, expect, test } from 'vitest';
import { pythonIn } from '../../scripts/lib/venv.mjs';
import { outputOf } from '../support/child.js';
import { posixTest } from '../support/declared.js';
import { python, runExample, scratchDirectories } from './support.js';

const scratch = scratchDirectories();
const NO_PYTHON = { STRIDED_PYTHON: join(scratch(), 'python') };
const SAME_AS_PILLOW = /ok: Pillow [\d.]+ resizes to the same bytes\n +ok: NumPy normalises/;

/** A 16x8 image in which the values differ. */
function gradient(channels, Type = Uint8Array) {
  const step = Type === Uint8Array ? 1 : 257;
  const data = Type.from({ length: 128 * channels }, (_, at) => ((at * 7) % 251) * step + 3);
  return sharp(data, { raw: { width: 16, height: 8, channels } });
}

/** Runs the job on a file of these bytes, in a directory of its own. */
async function runOn(name, bytes, env?) {
  const directory = scratch();
  writeFileSync(join(directory, name), bytes);
  const run = await runExample('main-job', [name], directory, env);
  expect(readFileSync(join(directory, name)).equals(Buffer.from(bytes))).toBe(true);
  return { ...run, directory };
}

/** The PNG that a run which succeeded says it wrote. */
function pngOf({ code, stdout, stderr }) {
  expect([code, stderr]).toEqual([0, '']);
  return sharp(/^Wrote (.*)$/m.exec(stdout)[1]);
}

function expectOneLine({ code, stderr }, message) {
  expect(code).toBe(1);
  expect(stderr).toMatch(/^Error: [^\n]+\n$/);
  expect(stderr).toMatch(message);
}

describe.concurrent('the main job', () => {
  test('draws a picture, shares it with NumPy, and times three copies', async () => {
    const directory = scratch();
    const run = await runExample('main-job', [], directory);
    expect(await pngOf(run).metadata()).toMatchObject({ format: 'png', width: 1440, height: 810 });
    expect(readdirSync(join(directory, 'out'))).toEqual([
      'sunset-strided.npy',
      'sunset-strided.png',
    ]);
    const read =
      'import sys, numpy; a = numpy.load(sys.argv[1]); print(a.dtype, a.shape[1:], a.max())';
    expect(await outputOf(python, ['-c', read, join(directory, 'out/sunset-strided.npy')])).toBe(
      'float32 (810, 1440) 1.0\n',
    );
    expect(run.stdout).toMatch(SAME_AS_PILLOW);
    expect(run.stdout).toMatch(/Node's address: +(0x\w+)\n +NumPy's address: \1 /);
    expect(run.stdout).toMatch(/Strided .* GB\/s\n +NumPy .* GB\/s.*\n +JavaScript loop .* GB\/s/);
  });

  test.each([
    ['NumPy', {}, (value) => Math.round(255 * Math.sqrt(value / 255))],
    ['no Python', NO_PYTHON, (value) => value],
  ])('writes the pixels that sharp itself crops and flips, with %s', async (_, env, colour) => {
    const png = await gradient(4).png().toBuffer();
    const run = await runOn('mein Bild – 写真 [1].png', png, env);
    const middle = await sharp(png).extract({ left: 2, top: 1, width: 12, height: 6 }).toBuffer();
    const flipped = await sharp(middle).flip().raw().toBuffer();
    const expected = [...flipped].map((value, at) => (at % 4 === 3 ? value : colour(value)));
    expect([...(await pngOf(run).raw().toBuffer())]).toEqual(expected);
    expect(/NumPy step was skipped/.test(run.stdout)).toBe(env === NO_PYTHON);
  });

  test('runs the rest with a Python that has no NumPy', async () => {
    const directory = scratch();
    await outputOf(python, ['-m', 'venv', '--without-pip', directory]);
    const env = { STRIDED_PYTHON: pythonIn(directory) };
    const run = await runOn('a.png', await gradient(3).png().toBuffer(), env);
    expect(await pngOf(run).metadata()).toMatchObject({ width: 12 });
    expect(run.stdout).toMatch(/Skipped.*pip install numpy[\s\S]*JavaScript loop .* GB\/s/);
  });

  test('runs the rest with a Python whose Pillow does not import', async () => {
    const directory = scratch();
    writeFileSync(join(directory, 'PIL.py'), 'raise ModuleNotFoundError(name="PIL")');
    const run = await runOn('a.png', await gradient(3).png().toBuffer(), { PYTHONPATH: directory });
    expect(await pngOf(run).metadata()).toMatchObject({ width: 12 });
    expect(run.stdout).toMatch(/Not compared.*pip install pillow[\s\S]*one address/);
  });

  const frames = async () => {
    const pages = [gradient(3), gradient(3).negate()].map((page) => page.png().toBuffer());
    return sharp(await Promise.all(pages), { join: { animated: true } }).gif();
  };
  const deep = (channels, space) => gradient(channels, Uint16Array).toColourspace(space).png();
  const line = (width, height) =>
    sharp({ create: { width, height, channels: 3, background: 'teal' } }).png();

  test.each([
    ['greyscale', () => gradient(1).toColourspace('b-w').jpeg(), { channels: 1 }],
    ['grey and alpha', () => gradient(2).toColourspace('b-w').png(), { channels: 2 }],
    ['CMYK', () => gradient(3).toColourspace('cmyk').jpeg(), { channels: 3, space: 'srgb' }],
    ['16-bit colour', () => deep(3, 'rgb16'), { channels: 3, depth: 'ushort' }],
    ['16-bit grey and alpha', () => deep(2, 'grey16'), { channels: 2, depth: 'ushort' }],
    [
      'EXIF-rotated',
      () => gradient(3).withMetadata({ orientation: 6 }).jpeg(),
      { width: 6, height: 12 },
    ],
    ['animated', frames, { width: 12, height: 6 }],
    ['tall', () => gradient(3).resize(300, 2000, { fit: 'fill' }).png(), { height: 1500 }],
    ['longer than resize takes', () => line(1_100_000, 1), { width: 750_000 }],
    ['1x1', () => line(1, 1), { width: 1, height: 1 }],
  ])('takes an image that is %s', async (_, make, expected) => {
    const run = await runOn('image', await (await make()).toBuffer());
    expect(await pngOf(run).metadata()).toMatchObject(expected);
    expect(run.stdout).toMatch(SAME_AS_PILLOW);
  });

  test('stretches a TIFF of floats from 0 to 1, which sharp alone shows as black', async () => {
    const directory = scratch();
    const source = `from PIL import Image; i = Image.new('F', (3, 1)); i.putdata([0, 0.25, 1]); i.save('a.tif')`;
    await outputOf(python, ['-c', source], { cwd: directory });
    const run = await runExample('main-job', ['a.tif'], directory, NO_PYTHON);
    expect([...(await pngOf(run).extractChannel(0).raw().toBuffer())]).toEqual([0, 63, 255]);
  });

  test('shrinks a huge image, and says so', async () => {
    const run = await runOn(
      'huge.png',
      await line(9000, 4000).toColourspace('b-w').toBuffer(),
      NO_PYTHON,
    );
    expect(await pngOf(run).metadata()).toMatchObject({ width: 6517 });
    expect(run.stdout).toContain('shrunk from 9000 x 4000');
  });

  posixTest('never overwrites an input that its output would land on', async () => {
    const directory = scratch();
    const [target, png] = [join(directory, 'out/a-strided.png'), await line(9, 9).toBuffer()];
    mkdirSync(join(directory, 'out'));
    writeFileSync(target, png);
    symlinkSync(target, join(directory, 'a.png'));
    const run = await runExample('main-job', ['a.png'], directory, NO_PYTHON);
    expect(run.stdout).toContain(`Wrote ${join(directory, 'out/a-strided-2.png')}`);
    expect(readFileSync(target)).toEqual(png);
  });

  const half = async (format) => {
    const bytes = await gradient(3).resize(400).toFormat(format).toBuffer();
    return bytes.subarray(0, bytes.length >> 1);
  };

  test.each([
    ['empty', () => '', /the file is empty/],
    ['text', () => 'hello', /damaged or in no format/],
    ['half a PNG', () => half('png'), /damaged or in no format/],
    ['half a JPEG', () => half('jpeg'), /damaged or in no format/],
  ])('gives one line for a file that is %s, and writes nothing', async (_, make, message) => {
    const run = await runOn('bad.png', await make());
    expectOneLine(run, message);
    expect([run.stdout, readdirSync(run.directory)]).toEqual(['', ['bad.png']]);
  });

  test.each([
    [['gone.png'], /gone\.png: there is no such file/],
    [['.'], /it is a directory/],
    [['my', 'photo.png'], /quote a path with spaces/],
  ])('gives one line for the arguments %j', async (args, message) => {
    expectOneLine(await runExample('main-job', args, scratch()), message);
  });

  posixTest('gives one line for a link to itself', async () => {
    const directory = scratch();
    symlinkSync('loop', join(directory, 'loop'));
    expectOneLine(await runExample('main-job', ['loop'], directory), /cannot read .*loop: ELOOP/);
  });

  test('gives one line if it cannot write under out/', async () => {
    expectOneLine(await runOn('out', await line(2, 2).toBuffer(), NO_PYTHON), /cannot write/);
  });
});
