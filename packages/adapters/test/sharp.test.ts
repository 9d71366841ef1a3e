import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Readable } from 'node:stream';
import { fromSharp, toSharp } from '@strided/adapters/sharp';
import { StridedMemoryView } from '@strided/memoryview';
import sharp from 'sharp';
import { describe, expect, onTestFinished, test } from 'vitest';
import { expectError, expectRejection } from '../../../test/support/errors.js';
import { collect, counting } from './support/views.js';

/** Pixels that use the high and low bits of their dtype. */
const picture = (channels, dtype = 'uint8') =>
  counting([2, 3, channels]).copy({ dtype, scale: dtype === 'uint8' ? 11 : 2801, bias: 1 });

const pngOf = (view) => toSharp(view).png().toBuffer();
const summary = (view) => [view.dtype.name, ...view.shape];

describe.each(['uint8', 'uint16'])('%s pixels', (dtype) => {
  test.each([1, 2, 3, 4])('of %i channels survive a pipeline and a PNG', async (channels) => {
    const view = picture(channels, dtype);
    const piped = await fromSharp(toSharp(view).flip());
    expect(piped.toArray()).toEqual(view.sliced('::-1').toArray());

    const png = await pngOf(view);
    const depth = dtype === 'uint8' ? 'uchar' : 'ushort';
    expect(await sharp(png).metadata()).toMatchObject({ channels, depth });
    const kept = await fromSharp(sharp(png), { keepFormat: true });
    expect([summary(kept), kept.toArray()]).toEqual([summary(view), view.toArray()]);
    expect(summary(await fromSharp(sharp(png)))).toEqual(['uint8', 2, 3, channels % 2 ? 3 : 4]);
  });
});

describe('fromSharp', () => {
  test("follows the pipeline's colour space and depth", async () => {
    const view = picture(3, 'uint16');
    const png = await pngOf(view);
    expect(summary(await fromSharp(sharp(png).greyscale()))).toEqual(['uint8', 2, 3, 1]);
    expect((await fromSharp(sharp(png).toColourspace('rgb16'))).toArray()).toEqual(view.toArray());
    const floats = await fromSharp(toSharp(picture(3)).raw({ depth: 'float' }));
    expect([floats.dtype.name, floats.toArray()]).toEqual(['float32', picture(3).toArray()]);
  });

  test('gives one channel of grey whose alpha the pipeline removes', async () => {
    const grey = await fromSharp(toSharp(picture(2)).removeAlpha());
    expect(grey.toArray()).toEqual(picture(2).sliced('..., :1').toArray());
  });

  test('leaves the pipeline as it was', async () => {
    const image = toSharp(picture(3)).webp();
    await fromSharp(image, { keepFormat: true });
    expect((await image.toBuffer()).toString('latin1', 8, 12)).toBe('WEBP');
  });

  test('waits for a pipeline that a stream feeds', async () => {
    const image = sharp();
    const viewing = fromSharp(image, { keepFormat: true });
    Readable.from([await pngOf(picture(2))]).pipe(image);
    expect((await viewing).toArray()).toEqual(picture(2).toArray());
  });

  test('rejects, with the cause, what it cannot decode or view', async () => {
    await expectRejection(fromSharp(sharp(Buffer.from('text'))), 'ERR_ARGUMENT', /unsupported/);
    const encoded = await toSharp(picture(3)).png().toBuffer({ resolveWithObject: true });
    await expectRejection(fromSharp(encoded), 'ERR_ARGUMENT', /encoded as png/);
    const info = { format: 'raw', height: 9, width: 9, channels: 3 };
    await expectRejection(fromSharp({ data: Buffer.alloc(8), info }), 'ERR_BOUNDS');
    const complex = toSharp(picture(3)).raw({ depth: 'complex' });
    await expectRejection(fromSharp(complex), 'ERR_DTYPE', /depth complex/);
  });
});

describe('toSharp', () => {
  test('lets toFile() choose the format, at either depth', async () => {
    const directory = mkdtempSync(join(tmpdir(), 'strided-'));
    onTestFinished(() => rmSync(directory, { recursive: true }));
    const white = StridedMemoryView.empty([8, 8, 3], 'uint16').fill(0x8080);
    await toSharp(white).toFile(join(directory, 'a.png'));
    await toSharp(white).toFile(join(directory, 'a.jpg'));
    expect(await sharp(join(directory, 'a.png')).metadata()).toMatchObject({ depth: 'ushort' });
    expect((await fromSharp(sharp(join(directory, 'a.jpg')))).get(4, 4, 1)).toBe(0x80);
  });

  test('keeps the pixels of a view that is closed while the pipeline runs', async () => {
    const view = StridedMemoryView.empty([2048, 2048, 3], 'uint8').fill(77);
    const running = toSharp(view, { copy: false }).raw().toBuffer();
    view.close();
    await collect();
    expect((await running).equals(Buffer.alloc(2048 * 2048 * 3, 77))).toBe(true);
  });

  test('copies memory that could shrink under the pipeline, and holds any that can grow', async () => {
    const resizable = new ArrayBuffer(6, { maxByteLength: 12 });
    const wasm = new WebAssembly.Memory({ initial: 1 });
    const views = [resizable, wasm.buffer].map((buffer) =>
      StridedMemoryView.fromTypedArray(buffer, { shape: [2, 3] }).fill(5),
    );
    expect(() => toSharp(views[0], { copy: false })).toThrow(/can shrink/);
    const images = [toSharp(views[0]), toSharp(views[1], { copy: false })];
    resizable.resize(0);
    wasm.grow(1);
    for (const image of images) expect([...(await image.toBuffer())]).toEqual([5, 5, 5, 5, 5, 5]);
  });

  test('keeps its pixels when they are transferred away', async () => {
    const pixels = Uint8Array.of(1, 2);
    const image = toSharp(StridedMemoryView.fromTypedArray(pixels, { shape: [1, 2] }));
    structuredClone(pixels, { transfer: [pixels.buffer] });
    await collect();
    expect([...(await image.toBuffer())]).toEqual([1, 2]);
  });

  test('tells how to scale floats and reorder planes', () => {
    expectError(() => toSharp(counting([2, 2, 3])), 'ERR_DTYPE', /scale: 255/);
    expectError(
      () => toSharp(counting([3, 8, 8], 'uint8')),
      'ERR_LAYOUT',
      /permuted\(\[1, 2, 0\]\)/,
    );
  });

  test.each([[[]], [[4]], [[0, 4]], [[4, 4, 0]], [[8, 8, 5]], [[1, 4, 4, 3]]])(
    'refuses shape %j',
    (shape) => {
      expectError(() => toSharp(counting(shape, 'uint8')), 'ERR_LAYOUT', /height, width/);
    },
  );
});
