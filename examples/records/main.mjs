// One field of the packed records in a file is summed by NumPy, where it lies.
// `node examples/records/main.mjs [file]`. With no file, it writes one to out/ first.
import assert from 'node:assert/strict';
import { mkdir, readFile, writeFile } from 'node:fs/promises';
import { dtype, StridedMemoryView, startPython } from 'strided';

// 13 bytes with no padding, so most values of `litres` are not aligned.
const reading = dtype([
  ['meter', '<u4'],
  ['litres', '<f8'],
  ['valid', 'bool'],
]);

async function writeSample(path, count) {
  const bytes = Buffer.alloc(count * 13);
  for (let row = 0; row < count; row++) {
    bytes.writeUInt32LE(1000 + (row % 50), row * 13);
    bytes.writeDoubleLE((row % 100) / 4, row * 13 + 4);
    bytes.writeUInt8(row % 10 === 0 ? 0 : 1, row * 13 + 12);
  }
  await mkdir('out', { recursive: true });
  await writeFile(path, bytes);
  return path;
}

const path = process.argv[2] ?? (await writeSample('out/readings.bin', 100_000));
const records = StridedMemoryView.fromTypedArray(await readFile(path), { dtype: reading });
console.log(`${path} holds ${records.size} records of ${reading}`);

const litres = records.field('litres');
const np = startPython().import('numpy');
// DLPack counts strides in elements, and would copy. NumPy's own interface counts bytes.
const array = np.asarray(litres);
if (records.size > 0) assert.equal(BigInt(array.ctypes.data), litres.ptr);
console.log(`NumPy reads litres in place, ${litres.layout.stridesInBytes[0]} bytes apart`);
console.log(`Total: ${array.sum()} litres`);
records.close();
