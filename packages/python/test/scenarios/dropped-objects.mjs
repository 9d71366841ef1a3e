// Proxies that a synchronous loop drops do not pile up, however their memory is hidden. Each loop
// would hold a gigabyte.
import assert from 'node:assert/strict';
import { megabytes, python } from '../setup.mjs';

const py = python();
py.exec('import types, numpy as np');

for (const source of [
  'np.ones(1 << 17).reshape(2, -1)[0]',
  '{"outputs": (np.ones(1 << 17), 1)}',
  'b"x" * (1 << 20)',
  'types.SimpleNamespace(hidden=np.ones(1 << 17))',
]) {
  const make = py.eval(`lambda: ${source}`);
  for (let i = 0; i < 1000; i++) {
    make();
    assert.ok(megabytes() < 600, `${source} reached ${megabytes()} MB after ${i} calls`);
  }
}
