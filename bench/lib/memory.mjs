/** The memory that every library reads and writes. */

import { StridedMemoryView } from '@strided/memoryview';

/** Native memory with every page touched: `view` for Strided and Python, `bytes` for JavaScript. */
export function block(size) {
  const view = StridedMemoryView.empty([Math.ceil(size / 8) * 8], 'uint8');
  return { view, bytes: view.toTypedArray({ copy: false }).fill(0xff) };
}

/** A block of noise. As floats it has no NaN, whose bits JavaScript may change, and no subnormal. */
export function noise(size) {
  const memory = block(size);
  const words = new Int32Array(memory.bytes.buffer, memory.bytes.byteOffset, memory.view.size / 4);
  for (let i = 0; i < words.length; i++) {
    const mixed = Math.imul(i ^ (i >>> 15), 0x9e3779b1);
    words[i] = ((mixed ^ (mixed >>> 13)) & ~0x40000000) | 0x20000000;
  }
  return memory;
}

/** Whether two blocks start with the same `size` bytes. */
export function startAlike(a, b, size) {
  return Buffer.compare(a.bytes.subarray(0, size), b.bytes.subarray(0, size)) === 0;
}

/** The start of a block, as a dense array. */
export function shaped({ view }, dtype, shape) {
  return StridedMemoryView.fromBuffer(view.buffer, { dtype, shape });
}

/** Whether two views agree in their corners and a thousand scattered elements. */
export function agreeInSamples(a, b) {
  const indices = Array.from({ length: 1000 }, (_, i) =>
    a.shape.map((extent, axis) => (i * 7919 * (i + axis)) % extent),
  );
  indices.push(a.shape.map(() => -1));
  return indices.every((index) => a.get(...index) === b.get(...index));
}
