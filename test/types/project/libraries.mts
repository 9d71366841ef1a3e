// It must compile, with every error that it expects, and then run.
import assert from 'node:assert/strict';
import { StridedMemoryView, startPython } from 'strided';
import { same } from './same.mjs';

const py = startPython();
const np = py.import('numpy');

const a = np.arange(6, py.kwargs({ dtype: 'float32' })).reshape(2, 3);
a['1:'] = 0;
same<number>()(a.ndim, 2);
same<number>()(a.length, 2);
same<number>()(np.pi, Math.PI);
same<boolean>()(np.allclose(a.T.T, np.asarray(StridedMemoryView.from(a))), true);
assert.equal(np.sum(a), 3);
assert.deepEqual(py.toJs(np.sum(a, py.kwargs({ axis: 1 }))), [3, 0]);
assert.deepEqual(py.toJs(np.sqrt(Float64Array.of(4, 9))), [2, 3]);
assert.deepEqual(StridedMemoryView.from(np.zeros([2, 1], np.int32)).toArray(), [[0], [0]]);
assert.deepEqual(py.toJs(np.from_dlpack(Int8Array.of(1, 2)).astype('int16')), [1, 2]);
assert.deepEqual(py.toJs(np.concatenate([a, np.ones([1, 3])]).shape), [3, 3]);
assert.equal(np.array([[1, 2]])[0][1], 2);
assert.equal(np.linalg.norm([3, 4]), 5);
assert.equal(py.import('numpy.linalg').det(np.eye(2)), 1);
assert.equal(np.random.default_rng(1).random(4).length, 4);
assert.equal(
  py.with(np.errstate(py.kwargs({ divide: 'ignore' })), () => np.log(0)),
  -Infinity,
);
same<number>()((await py.callAsync(np.ones, [5])).size, 5);

const scipy = py.import('scipy');
const found = scipy.optimize.minimize(
  (x: number[]) => (x[0] - 3) ** 2,
  [0],
  py.kwargs({ tol: 1e-6 }),
);
assert.equal(found.x[0].toFixed(2), '3.00');
assert.equal(scipy.special.gamma(4), 6);
assert.equal(scipy.stats.norm.cdf(0), 0.5);
assert.equal(scipy.sparse.csr_array(np.eye(3)).nnz, 3);
assert.equal(py.import('scipy.linalg').det([[2]]), 2);

export function mistakes() {
  // @ts-expect-error: no such function
  np.zeross(3);
  // @ts-expect-error: no such keyword
  np.zeros(3, py.kwargs({ dtyp: 'int8' }));
  // @ts-expect-error: the shape is missing
  np.zeros();
  // @ts-expect-error: no such method
  np.zeros(3).reshpae(3, 1);
  // @ts-expect-error: no such function in a submodule
  np.linalg.nrom(a);
  // @ts-expect-error: no such function
  scipy.optimize.minimise(Math.abs, [0]);
  // @ts-expect-error: no such keyword, in a function that has no annotations
  scipy.optimize.minimize(Math.abs, [0], py.kwargs({ tolerance: 1 }));
  // @ts-expect-error: no such submodule
  scipy.optimise;
}

console.log('ok');
