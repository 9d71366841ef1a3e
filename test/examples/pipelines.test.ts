import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import sharp from 'sharp';
import { expect, test } from 'vitest';
import { parameters } from '../../examples/images/model.mjs';
import { runExample, scratchDirectories } from './support.js';

const scratch = scratchDirectories();

test('the records example sums one field of its own file, and of a given one', async () => {
  const directory = scratch();
  const sample = await runExample('records', [], directory);
  // A thousand times 0, 0.25, … 24.75.
  expect(sample).toMatchObject({
    code: 0,
    stdout: expect.stringContaining('Total: 1237500 litres'),
  });

  const bytes = Buffer.alloc(26, 1);
  bytes.writeDoubleLE(1.5, 4);
  bytes.writeDoubleLE(-4, 17);
  writeFileSync(join(directory, 'two.bin'), bytes);
  expect((await runExample('records', ['two.bin'], directory)).stdout).toContain('Total: -2.5 ');
});

/** The model's scores for an image of one colour, on which every position gives the same. */
function scoresOf(rgb) {
  const [mean, deviation] = [
    [0.485, 0.456, 0.406],
    [0.229, 0.224, 0.225],
  ];
  const layer = (name, inputs) =>
    Array.from(parameters[`${name}.bias`].values, (bias, row) => {
      const weights = parameters[`${name}.weight`].values.subarray(row * inputs.length);
      return inputs.reduce((sum, input, at) => sum + input * weights[at], bias);
    });
  const patch = rgb.flatMap((value, at) => Array(9).fill((value / 255 - mean[at]) / deviation[at]));
  return layer(
    4,
    layer(0, patch).map((value) => Math.max(value, 0)),
  );
}

test('the images example gives each image its own normalised slot of the batch', async () => {
  const directory = scratch();
  const colours = { 'a.png': [250, 10, 90], 'b.png': [0, 200, 30], 'c.png': [40, 40, 255] };
  for (const [name, [r, g, b]] of Object.entries(colours)) {
    const create = { width: 50, height: 30, channels: 4, background: { r, g, b } };
    await sharp({ create }).toFile(join(directory, name));
  }
  const run = await runExample('images', ['--no-torch', ...Object.keys(colours)], directory);
  expect(run.code, run.stderr).toBe(0);
  for (const [name, rgb] of Object.entries(colours)) {
    const scores = RegExp(`${name}: (.*)`).exec(run.stdout)[1].split(' ').map(Number);
    expect(scores).toEqual(scoresOf(rgb).map((score) => expect.closeTo(score, 1)));
  }
});
