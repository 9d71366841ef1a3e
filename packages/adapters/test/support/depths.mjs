// The depth of sharp's raw output follows the last thing that the user asked for.
import assert from 'node:assert/strict';
import { fromSharp, toSharp } from '@strided/adapters/sharp';
import { StridedMemoryView } from '@strided/memoryview';
import sharp from 'sharp';

export async function checkDepths() {
  const deep = () => toSharp(StridedMemoryView.zeros([2, 2, 3], 'uint16').fill(0x8080));
  for (const [pipeline, expected] of [
    [deep(), 'uint16 32896'],
    [deep().clone(), 'uint16 32896'],
    [deep().toColourspace('srgb'), 'uint8 128'],
    [deep().clone().toColourspace('srgb'), 'uint8 128'],
    [deep().toColourspace('b-w'), 'uint8 128'],
    [deep().raw({ depth: 'float' }).clone(), 'float32 32896'],
  ]) {
    const viewed = await fromSharp(pipeline);
    const raw = await fromSharp(await pipeline.raw().toBuffer({ resolveWithObject: true }));
    for (const view of [viewed, raw]) assert.equal(`${view.dtype} ${view.get(0, 0, 0)}`, expected);
  }

  const png = await deep().png().toBuffer();
  for (const [pipeline, expected] of [
    [sharp(png), 'uint16 32896'],
    [sharp(png).raw({ depth: 'float' }), 'float32 32896'],
    [sharp(png).toColourspace('b-w'), 'uint8 128'],
  ]) {
    const view = await fromSharp(pipeline, { keepFormat: true });
    assert.equal(`${view.dtype} ${view.get(0, 0, 0)}`, expected);
  }
}
