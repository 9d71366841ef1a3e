// The example for browsers, used as a person would. The expected values come from Pillow.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import sharp from 'sharp';
import { describe, expect, test } from 'vitest';
import { python } from '../../packages/python/test/setup.mjs';
import { directoryWith } from '../package/projects.js';
import {
  canvasBytes,
  choose,
  download,
  drop,
  field,
  open,
  page,
  settled,
  shown,
  useExample,
} from './example-page.js';

useExample();

const py = python();
py.import('sys').path.append(import.meta.dirname);
const pillow = py.import('example_pictures');

const saved = (kind, options = {}) => Buffer.from(pillow.saved(kind, py.kwargs(options)), 'hex');
const plain = (width, height) =>
  sharp({ create: { width, height, channels: 3, background: 'teal' } });
const PNG = saved('png');

/** The shown planes are Pillow's bytes. With no settings, so is the shown picture. */
async function expectPreview(what, file, settings) {
  await settled();
  const wanted = pillow.planes_as_hex(file.toString('hex'), py.kwargs(settings ?? {}));
  expect((await canvasBytes('#planes canvas', [0])) === wanted, `planes of ${what}`).toBe(true);
  if (!settings) expect((await canvasBytes('#picture', [0, 1, 2])) === wanted, what).toBe(true);
}

async function expectDownload(file, settings = {}) {
  const npy = await download();
  const error = pillow.error_of(await npy.path(), file.toString('hex'), py.kwargs(settings));
  expect(error).toBeLessThan(1e-6);
  return npy.suggestedFilename();
}

async function openAtOwnSize(name, file) {
  await open(name, file);
  await page.selectOption('select', 'same');
}

describe('the planes', () => {
  test("of a flipped crop are Pillow's for each model, as shown and as downloaded", async () => {
    await open('my photo.png', PNG);
    for (const [name, value] of Object.entries({ Left: 11, Top: 7, Width: 120, Height: 90 }))
      await field(name).fill(`${value}`);
    await page.getByLabel('Left to right').check();
    const shapes = { resnet: '224, 224', vit: '224, 224', letterbox: '640, 640', same: '90, 120' };
    for (const [model, shape] of Object.entries(shapes)) {
      const settings = { model, box: [11, 7, 131, 97], mirror: true, upend: model === 'vit' };
      await page.getByLabel('Top to bottom').setChecked(settings.upend);
      await page.getByLabel('Model').selectOption(model);
      await expectPreview(model, PNG, settings);
      await shown('#result').toBe(`float32 [3, ${shape}]`);
      expect(await expectDownload(PNG, settings)).toBe('my photo.npy');
    }
  });

  test('have the stored colours, whatever the profile, the gamma or the transparency', async () => {
    const { icc } = await sharp(await plain(1, 1).withIccProfile('p3').png().toBuffer()).metadata();
    const profile = icc.toString('hex');
    const files = {
      'p3.png': saved('png', { profile }),
      'p3.jpg': saved('jpeg', { profile }),
      'p3.webp': saved('webp', { profile }),
      'gamma.png': saved('png', { gamma: 1 }),
      'deep.png': await sharp(PNG).toColourspace('rgb16').png().toBuffer(),
      'clear-grey.png': saved('png', { mode: 'LA' }),
      'clear.webp': saved('webp', { mode: 'RGBA', lossless: true, exact: true }),
      'clear.png': saved('png', { mode: 'RGBA' }),
    };
    for (const [name, file] of Object.entries(files)) {
      await openAtOwnSize(name, file);
      await expectPreview(name, file);
    }
    await expectDownload(files['clear.png']);
  });

  test('stand upright in every EXIF orientation, as the picture does', async () => {
    const files = [2, 3, 4, 5, 6, 7, 8].map((orientation) => saved('jpeg', { orientation }));
    files.push(saved('png', { mode: 'RGBA', orientation: 6 }));
    for (const [at, file] of files.entries()) {
      await openAtOwnSize(`turned ${at}`, file);
      await expectPreview(`file ${at}`, file);
    }
    await expectDownload(files.at(-1));
  });
});

describe('a file', () => {
  test('that is no picture gets a message, in which its name stays text', async () => {
    await open('good.png', PNG);
    await choose('<b>notes.png', 'only text');
    await shown('#problem').toMatch(/^<b>notes\.png is not a picture .* Choose a PNG/);
    await choose('nothing.jpg', '');
    await shown('#problem').toMatch(/^nothing\.jpg is empty/);
    await choose('logo.svg', '<svg xmlns="http://www.w3.org/2000/svg"/>', 'image/svg+xml');
    await shown('#problem').toMatch(/^logo\.svg is a drawing/);
    await choose('huge.jpg', await plain(9000, 9000).jpeg().toBuffer());
    await shown('#problem').toMatch(/9000 by 9000 pixels, and this page takes 67,108,864 at most/);
    expect(await page.isEnabled('#download')).toBe(true);
    await shown('#source').toContain('good.png');
  });

  test('that is cut short gets a message', async () => {
    const files = ['png', 'jpeg', 'webp', 'gif', 'avif', 'bmp'].map((kind) => saved(kind));
    for (const [at, file] of [...files, saved('jpeg', { progressive: true })].entries()) {
      for (const part of [0.5, 0.98]) {
        await choose(`${part} of ${at}`, file.subarray(0, Math.floor(part * file.length)));
        await shown('#problem').toMatch(new RegExp(`^${part} of ${at} .*cut short`));
      }
    }
    expect(await page.isVisible('main')).toBe(false);
  });

  test('opens when it is chosen again after another was dropped', async () => {
    const path = join(directoryWith(), 'first.png');
    writeFileSync(path, PNG);
    for (const _ of [1, 2]) {
      const [chooser] = await Promise.all([
        page.waitForEvent('filechooser'),
        page.click('#choose'),
      ]);
      await chooser.setFiles(path);
      await shown('#source').toContain('first.png');
      // A browser reports no change if the input still holds the file.
      expect(await page.inputValue('#file')).toBe('');
      await drop('second.png', PNG);
      await shown('#source').toContain('second.png');
    }
  });
});

describe('the crop', () => {
  test('of a large photo skips the steps of a held key, and previews little', async () => {
    await open('large.jpg', await plain(4000, 3000).jpeg().toBuffer());
    await page.selectOption('select', 'same');
    await settled();
    await page.evaluate(() => {
      const { putImageData } = CanvasRenderingContext2D.prototype;
      Object.assign(globalThis, { draws: 0, allocated: 0 });
      CanvasRenderingContext2D.prototype.putImageData = function (...args) {
        draws++;
        putImageData.apply(this, args);
      };
      for (const name of ['ArrayBuffer', 'Uint8Array']) {
        globalThis[name] = new Proxy(globalThis[name], {
          construct(target, args) {
            if (typeof args[0] === 'number') allocated += args[0];
            return new target(...args);
          },
        });
      }
      const { left } = document.forms[0].elements;
      for (let step = 0; step < 30; step++) {
        left.stepUp();
        left.dispatchEvent(new Event('input', { bubbles: true }));
      }
    });
    await settled();
    await shown('#result').toBe('float32 [3, 3000, 3970]');
    const [drawn, bytes] = await page.evaluate(() => [draws, allocated]);
    expect(drawn).toBe(2 * 3);
    expect(bytes).toBeGreaterThan(1e6);
    expect(bytes).toBeLessThan(12e6);
  });

  test('shrinks to fit, and on a phone a wrong number is named beside its field', async () => {
    await page.setViewportSize({ width: 375, height: 667 });
    await openAtOwnSize('good.png', PNG);
    await field('Left').fill('10');
    await shown('#width-note').toBe('Cut to 140 by the edge.');
    await expectDownload(PNG, { box: [10, 0, 150, 101] });

    const wrong = {
      Left: ['150', '-1', '1e-9'],
      Top: ['101', ''],
      Width: ['100.00000001', '0'],
      Height: ['1.5'],
    };
    for (const [name, values] of Object.entries(wrong)) {
      const note = `#${name.toLowerCase()}-note`;
      for (const value of values) {
        await field(name).fill(value);
        await shown(note).toMatch(new RegExp(`^${name} must be a whole number`));
        expect([await page.isEnabled('#download'), await page.isVisible('#planes')]).toEqual([
          false,
          false,
        ]);
      }
      const [input, text] = [
        await field(name).boundingBox(),
        await page.locator(note).boundingBox(),
      ];
      expect(Math.hypot(text.x - input.x, text.y - input.y - input.height)).toBeLessThan(8);
      await field(name).fill('5');
    }
    await shown('#result').toBe('float32 [3, 5, 5]');
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(375);

    await page.setViewportSize({ width: 375, height: 300 });
    await page.evaluate(() => scrollTo(0, 1e4));
    await drop('notes.txt', 'only text');
    await shown('#problem').toContain('notes.txt');
    expect((await page.locator('#problem').boundingBox()).y).toBeGreaterThan(-1);
  });

  test('that is too thin for the model gets a message', async () => {
    await open('line.png', await plain(5000, 1).png().toBuffer());
    await shown('#result').toBe('The crop is too long and thin for this model.');
    await page.selectOption('select', 'vit');
    await shown('#result').toBe('float32 [3, 224, 224]');
  });

  test('is not downloaded by Enter in a field', async () => {
    await open('good.png', PNG);
    const names = [];
    page.on('download', (file) => names.push(file.suggestedFilename()));
    for (const input of await page.locator('form input').all()) await input.press('Enter');
    await shown('#source').toContain('good.png');
    await open('other.png', PNG);
    await download();
    expect(names).toEqual(['other.npy']);
  });
});
