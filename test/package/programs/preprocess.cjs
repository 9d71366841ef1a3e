// The main job from CommonJS: pixels become float planes, which NumPy reads in place.
const assert = require('node:assert/strict');
const { StridedMemoryView, startPython } = require('strided');
const { fromSharp } = require('@strided/adapters/sharp');
const sharp = require('sharp');

async function main() {
  const raw = { width: 2, height: 1, channels: 3 };
  const pixels = await fromSharp(sharp(Uint8Array.of(0, 2, 4, 6, 8, 10), { raw }));
  assert.ok(pixels instanceof StridedMemoryView);
  assert.equal((await import('strided')).StridedMemoryView, StridedMemoryView);
  const planes = pixels.permuted([2, 0, 1]).copy({ dtype: 'float32', scale: 0.5 });
  const array = startPython().import('numpy').from_dlpack(planes);
  assert.equal(StridedMemoryView.from(array).ptr, planes.ptr);
  console.log(planes.toTypedArray().join());
}

main();
