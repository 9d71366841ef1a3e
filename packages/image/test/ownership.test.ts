import { expect, test } from 'vitest';
import { expectError } from '../../../test/support/errors.js';
import { settledStats } from '../../../test/support/memory.mjs';
import { noise, pictureOf, strided } from './support.mjs';

const { fromYuv, fromYuvAsync, memoryStats, resize, resizeAsync } = strided;

test('a result may be written over its own picture', () => {
  const picture = pictureOf(strided, { shape: [400, 400, 3] });
  const corner = picture.sliced(':150, :150');
  const wanted = resize(corner, { size: [400, 400] });
  expect(resize(corner, { size: [400, 400], out: picture })).toBe(picture);
  expect(picture.equals(wanted)).toBe(true);
});

test('only the elements of out are written', () => {
  const canvas = strided.StridedMemoryView.zeros([50, 50, 4], 'uint8').fill(7);
  const out = canvas.sliced('5:42, 3:44, :3');
  resize(pictureOf(strided, { shape: [80, 90, 3] }), { size: [37, 41], out });
  fromYuv(noise(4000), { format: 'NV12', height: 37, width: 41, matrix: 'bt709', out });
  out.fill(7);
  expect(new Set(canvas.toTypedArray())).toEqual(new Set([7]));
});

test('resizes that run at once let the event loop turn, and outlive their closed pictures', async () => {
  const pictures = [1, 2, 3].map((seed) =>
    pictureOf(strided, { shape: [2000, 2000, 3], seed }).copy(),
  );
  const options = { size: [500, 700], filter: 'lanczos' } as const;
  const wanted = pictures.map((picture) => resize(picture, options));
  const running = Promise.all(pictures.map((picture) => resizeAsync(picture, options)));
  for (const picture of pictures) picture.close();
  expect(
    await Promise.race([running, new Promise((turned) => setTimeout(turned, 0, 'timer'))]),
  ).toBe('timer');
  expect((await running).map((found, at) => found.equals(wanted[at]))).toEqual([true, true, true]);
});

test('nothing is held after a call, whether it works or fails', async () => {
  const before = settledStats();
  const picture = pictureOf(strided, { shape: [60, 60, 3] }).copy();
  const frame = { format: 'I420', height: 20, width: 20, matrix: 'bt601' } as const;
  resize([picture, picture], { size: [9, 9], std: 1 }).close();
  (await resizeAsync(picture, { size: [9, 9] })).close();
  (await fromYuvAsync(picture, frame)).close();
  expectError(() => resize(picture, { size: [9, 9], std: [1, 1] }), 'ERR_ARGUMENT');
  expectError(() => fromYuv(picture, { ...frame, width: 2000 }), 'ERR_BOUNDS');
  picture.close();
  expect(memoryStats()).toEqual(before);
  expectError(() => resize(picture, { size: [9, 9] }), 'ERR_CLOSED');
});
