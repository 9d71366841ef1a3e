// Images from sharp are resized into one batch, which ONNX Runtime and PyTorch both read in place.
// `node examples/images/main.mjs [--no-torch] [image...]`
import assert from 'node:assert/strict';
import { parseArgs } from 'node:util';
import { fromOrt, toOrt } from '@strided/adapters/onnxruntime';
import { fromSharp } from '@strided/adapters/sharp';
import { InferenceSession } from 'onnxruntime-node';
import sharp from 'sharp';
import { resizeAsync, StridedMemoryView, startPython } from 'strided';
import { onnxModel, parameters, torchModule } from './model.mjs';

const SIDE = 224;
const INPUT = {
  size: { shortestEdge: SIDE },
  crop: [SIDE, SIDE],
  mean: [0.485, 0.456, 0.406],
  std: [0.229, 0.224, 0.225],
  channels: 'first',
};

function drawn(colour, index) {
  const svg = `<svg xmlns="http://www.w3.org/2000/svg" width="640" height="480">
    <circle cx="320" cy="240" r="${90 + 40 * index}" fill="${colour}"/></svg>`;
  return { name: `a ${colour} disc`, input: Buffer.from(svg) };
}

const { values: flags, positionals: paths } = parseArgs({
  options: { 'no-torch': { type: 'boolean' } },
  allowPositionals: true,
});
const images =
  paths.length > 0
    ? paths.map((path) => ({ name: path, input: path }))
    : ['red', 'green', 'blue', 'yellow'].map(drawn);

const batch = StridedMemoryView.empty([images.length, 3, SIDE, SIDE], 'float32');
await Promise.all(
  images.map(async ({ input }, slot) => {
    const pixels = await fromSharp(sharp(input).autoOrient().flatten());
    await resizeAsync(pixels, { ...INPUT, out: batch.sliced(slot) });
    pixels.close();
  }),
);
console.log(`Filled ${batch}`);

const session = await InferenceSession.create(onnxModel());
const outputs = await session.run({ pixels: toOrt(batch, { copy: false }) });
const scores = fromOrt(outputs.scores);
await session.release();
for (const [slot, row] of scores.toArray().entries()) {
  console.log(`${images[slot].name}: ${row.map((score) => score.toFixed(4)).join(' ')}`);
}

if (!flags['no-torch']) {
  const py = startPython();
  const torch = py.import('torch');
  const module = torchModule(torch).requires_grad_(false);
  const state = Object.entries(parameters).map(([name, { shape, values }]) => {
    return [name, torch.from_dlpack(values).reshape(shape)];
  });
  module.load_state_dict(Object.fromEntries(state));

  const input = torch.from_dlpack(batch);
  assert.equal(BigInt(input.data_ptr()), batch.ptr);
  const theirs = StridedMemoryView.from(await py.callAsync(module, [input]));
  assert.deepEqual(theirs.shape, scores.shape);
  const mine = scores.toTypedArray();
  const gap = Math.max(...theirs.toTypedArray().map((score, at) => Math.abs(score - mine[at])));
  // Each adds up 49,284 float32 values a channel, in an order of its own.
  assert.ok(gap < 1e-3 * Math.max(...mine.map(Math.abs)), `the outputs differ by ${gap}`);
  console.log(`PyTorch read the batch in place, and agrees to within ${gap.toExponential(1)}`);
  theirs.close();
}
scores.close();
batch.close();
