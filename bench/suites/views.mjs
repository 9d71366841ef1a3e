/** The cost of a view: of a typed array, a NumPy array and a PyTorch tensor. */

import { createRequire } from 'node:module';
import { StridedMemoryView } from '@strided/memoryview';
import { batched } from '../lib/javascript.mjs';
import { smallWork } from '../lib/paces.mjs';
import { Scope } from '../lib/python.mjs';
import { race } from '../lib/race.mjs';

const require = createRequire(import.meta.url);

async function ofTypedArray(quick) {
  const ndarray = require('ndarray');
  const Unchecked = require('@stdlib/ndarray/base/ctor');
  const Checked = require('@stdlib/ndarray/ctor');
  const inputs = Array.from({ length: 8 }, (_, i) => ({
    data: Float32Array.from({ length: 24 * (i + 2) }, (_, index) => index),
    shape: [i + 2, 2, 3, 4],
    strides: [24, 12, 4, 1],
  }));
  const isRight = (view, { shape }) => view.get(1, 1, 0, 2) === 38 && view.shape[0] === shape[0];
  const idiom = (label, work) => batched(label, inputs, work, isRight);
  const entrants = {
    Strided: [
      idiom('fromTypedArray(data, { shape })', ({ data, shape }) =>
        StridedMemoryView.fromTypedArray(data, { shape }),
      ),
    ],
    ndarray: [
      idiom('ndarray(data, shape)', ({ data, shape }) => ndarray(data, shape)),
      idiom('ndarray(data, shape, strides, 0)', (a) => ndarray(a.data, a.shape, a.strides, 0)),
    ],
    stdlib: [
      idiom(
        'base/ctor',
        (a) => new Unchecked('float32', a.data, a.shape, a.strides, 0, 'row-major'),
      ),
      idiom('ctor', (a) => new Checked('float32', a.data, a.shape, a.strides, 0, 'row-major')),
    ],
  };
  return { timings: await race(entrants, smallWork(quick)) };
}

/** Strided's and cuda.core's entrants, which view the variable `name`, read its facts and let go. */
function viewers(scope, name, rows) {
  const work = (array) => {
    const view = StridedMemoryView.from(array);
    const facts = { shape: view.shape, strides: view.strides, dtype: view.dtype };
    view.close();
    return facts;
  };
  const isRight = ({ shape, strides, dtype }) =>
    `${shape} ${strides} ${dtype.name}` === `${rows},16 16,1 float32`;
  const setup = 'from_dlpack, from_any_interface = View.from_dlpack, View.from_any_interface';
  const inPython = (method) =>
    scope.idiom(
      `v = ${method}(${name}, -1); shape = v.shape; strides = v.strides; dtype = v.dtype; del v`,
      `shape == (${rows}, 16) and strides in ((16, 1), None) and dtype == np.float32`,
    );
  return [
    [batched('from(array), read, close()', [scope.value(name)], work, isRight)],
    scope.optional('cuda.core', setup, () => ['from_dlpack', 'from_any_interface'].map(inPython)),
  ];
}

async function ofNumPyArray(quick) {
  const scope = new Scope("small, large = (np.empty((n, 16), 'float32') for n in (16, 2**24))");
  const [small, large] = [viewers(scope, 'small', 16), viewers(scope, 'large', 2 ** 24)];
  const entrants = {
    Strided: small[0],
    'cuda.core': small[1],
    'Strided, 1 GiB': large[0],
    'cuda.core, 1 GiB': large[1],
  };
  const timings = await race(entrants, smallWork(quick));
  scope.close();
  return { timings };
}

async function ofTensor(quick) {
  const scope = new Scope('to_numpy = np.from_dlpack');
  const entrants = scope.optional('PyTorch', 'tensor = torch.zeros(16, 16)', () => {
    const [Strided, cudaCore] = viewers(scope, 'tensor', 16);
    const NumPy = [scope.idiom('out = to_numpy(tensor)', 'out.ctypes.data == tensor.data_ptr()')];
    return { Strided, 'cuda.core': cudaCore, NumPy };
  });
  const timings = await race(
    typeof entrants === 'string' ? { PyTorch: entrants } : entrants,
    smallWork(quick),
  );
  scope.close();
  return { timings };
}

/** A view of each kind of source. */
export function viewJobs({ quick }) {
  return [
    ['typed-array', 'typed array', ofTypedArray],
    ['numpy', 'NumPy array', ofNumPyArray],
    ['pytorch', 'PyTorch tensor', ofTensor],
  ].map(([id, name, run]) => ({ id: `view/${id}`, suite: 'view', name, run: () => run(quick) }));
}
