// What differs between versions of Node: Float16Array, shared buffers and external buffers.
import assert from 'node:assert/strict';
import { createCanvas } from '@napi-rs/canvas';
import { fromOrt, toOrt } from '@strided/adapters/onnxruntime';
import { StridedMemoryView } from '@strided/memoryview';
import { checkBooleans } from './booleans.mjs';
import { checkDepths } from './depths.mjs';
import { frameworks } from './frameworks.mjs';
import { identitySession } from './identity.mjs';
import { imageDataChecks } from './imagedata-checks.mjs';
import { checkFrom, checkTo } from './table.mjs';

for (const suffix of Object.keys(frameworks)) {
  await checkTo(suffix);
  await checkFrom(suffix);
}

checkBooleans();
await checkDepths();
for (const check of Object.values(imageDataChecks))
  await check(createCanvas(3, 2).getContext('2d'));

const session = await identitySession('FLOAT16');
const halves = StridedMemoryView.from(new SharedArrayBuffer(6)).view({ dtype: 'float16' });
const x = toOrt(halves, { copy: false });
halves.fill(1.5);
const { y } = await session.run({ x });
assert.deepEqual(fromOrt(y).toArray(), [1.5, 1.5, 1.5]);
x.dispose();
assert.throws(() => x.data, /disposed/);
console.log(`Node ${process.versions.node}`);
