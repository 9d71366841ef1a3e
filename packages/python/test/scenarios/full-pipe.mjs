// Python's output is whole and in order when the reader of a pipe is slower than it is.
import assert from 'node:assert/strict';
import { again, python } from '../setup.mjs';

const LENGTH = 900_000;

if (process.argv[2] === undefined) {
  for (const unbuffered of ['', '1']) {
    process.env.PYTHONUNBUFFERED = unbuffered;
    const stall = () => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 300);
    const { code, stdout, stderr } = await again(import.meta.url, ['child'], stall);
    assert.deepEqual([code, stderr], [0, '']);
    assert.ok(stdout === `before\n${'x'.repeat(LENGTH)}\nafter\n`, `got ${stdout.length} bytes`);
  }
} else {
  const py = python();
  console.log('before');
  py.exec(`print('x' * ${LENGTH})`);
  console.log('after');
}
