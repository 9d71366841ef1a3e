// The example for browsers, started by its one command, and used as a person would.
import { spawn } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import sharp from 'sharp';
import { afterAll, afterEach, beforeAll, beforeEach, expect, test } from 'vitest';
import { python } from '../../packages/python/test/setup.mjs';
import { directoryWith } from '../package/projects.js';
import { root } from '../support/child.js';
import { startChromium } from './chromium.js';

const [WIDTH, HEIGHT] = [150, 101];
const pixels = Uint8Array.from({ length: HEIGHT * WIDTH * 3 }, (_, at) => (at * 7919) >> 3);
const picture = () => sharp(pixels, { raw: { width: WIDTH, height: HEIGHT, channels: 3 } });
const file = (name, contents) => ({ name, mimeType: '', buffer: Buffer.from(contents) });

let [server, url, browser, page, errors] = [];

beforeAll(async () => {
  const options = { cwd: root, detached: true, stdio: ['ignore', 'pipe', 'inherit'] };
  server = spawn('npm', ['run', 'start:browser', '--', '--no-build', '--host=127.0.0.1'], options);
  url = await new Promise((resolve, reject) => {
    let output = '';
    server.stdout.on('data', (text) => {
      output += stripVTControlCharacters(String(text));
      const [found] = /http:\/\/127\.0\.0\.1:\d+\//.exec(output) ?? [];
      if (found) resolve(found);
    });
    server.on('exit', () => reject(new Error(output)));
  });
  browser = await startChromium();
});

afterAll(async () => {
  await browser?.close();
  process.kill(-server.pid);
});

beforeEach(async () => {
  page = await browser.newPage();
  errors = [];
  page.on('pageerror', (error) => errors.push(error.message));
  page.on(
    'console',
    (message) => /error|warning/.test(message.type()) && errors.push(message.text()),
  );
  await page.goto(url);
});

afterEach(() => expect(errors).toEqual([]));

const choose = (chosen) => page.setInputFiles('#file', chosen);
const shown = (selector) => expect.poll(() => page.textContent(selector), { timeout: 30_000 });

test('a picture is cropped, flipped and normalised into the .npy that NumPy computes', async () => {
  await choose(file('my photo.png', await picture().png().toBuffer()));
  await shown('#result').toContain(`[3, ${HEIGHT}, ${WIDTH}]`);
  for (const [name, value] of Object.entries({ Width: 120, Height: 90, Left: 11, Top: 7 })) {
    await page.getByRole('spinbutton', { name }).fill(`${value}`);
  }
  await page.getByLabel('Left to right').check();
  await shown('#result').toContain('[3, 90, 120]');

  const corners = await page.$$eval('#planes canvas', (all) =>
    all.map((canvas) => [
      canvas.width,
      canvas.height,
      canvas.getContext('2d').getImageData(0, 0, 1, 1).data[0],
    ]),
  );
  const at = 3 * (7 * WIDTH + 11 + 119);
  expect(corners).toEqual([0, 1, 2].map((channel) => [120, 90, pixels[at + channel]]));

  const [download] = await Promise.all([page.waitForEvent('download'), page.click('#download')]);
  expect(download.suggestedFilename()).toBe('my photo.npy');
  const path = join(directoryWith(), 'planes.npy');
  writeFileSync(path, readFileSync(await download.path()));
  const py = python();
  py.exec(
    `import numpy as np
found = np.load(path)
crop = np.asarray(pixels).reshape(${HEIGHT}, ${WIDTH}, 3)[7:97, 11:131][:, ::-1]
wanted = ((crop / 255 - [0.485, 0.456, 0.406]) / [0.229, 0.224, 0.225]).transpose(2, 0, 1)`,
    { path, pixels },
  );
  expect(py.toJs(py.eval('[str(found.dtype), found.shape]'))).toEqual(['float32', [3, 90, 120]]);
  expect(py.eval('float(abs(found - wanted).max())')).toBeLessThan(1e-6);
});

test('a dropped photo stands upright, as its camera meant', async () => {
  const bytes = [...(await picture().withMetadata({ orientation: 6 }).jpeg().toBuffer())];
  const dataTransfer = await page.evaluateHandle((list) => {
    const transfer = new DataTransfer();
    transfer.items.add(new File([Uint8Array.from(list)], 'IMG_1.JPG'));
    return transfer;
  }, bytes);
  await page.dispatchEvent('h1', 'drop', { dataTransfer });
  await shown('#result').toContain(`[3, ${WIDTH}, ${HEIGHT}]`);
});

test('a file that is no picture gets a message, in which its name stays text', async () => {
  await choose(file('good.png', await picture().png().toBuffer()));
  await shown('#source').toContain('good.png');
  await choose(file('<b>notes.png', 'only text'));
  await shown('#problem').toMatch(/^<b>notes\.png is not a picture .* Choose a PNG/);
  await choose(file('nothing.jpg', ''));
  await shown('#problem').toMatch(/^nothing\.jpg is empty/);
  const huge = sharp({ create: { width: 9000, height: 9000, channels: 3, background: 'teal' } });
  await choose(file('huge.jpg', await huge.jpeg().toBuffer()));
  await shown('#problem').toMatch(/9000 by 9000 pixels, and this page takes 67,108,864 at most/);
  expect(await page.isEnabled('#download')).toBe(true);
  await shown('#source').toContain('good.png');
});

test.each(['151', '0', '1.5', ''])(
  'a width of %j gets a message, and nothing to download',
  async (width) => {
    await choose(file('good.png', await picture().png().toBuffer()));
    await page.getByRole('spinbutton', { name: 'Width' }).fill(width);
    await shown('#problem').toBe('The crop must be whole pixels, within 150 by 101.');
    expect(await page.isEnabled('#download')).toBe(false);
  },
);
