/** The cost of a view: of a NumPy array and of a PyTorch tensor. */

import { StridedMemoryView } from '@strided/memoryview';
import { batched } from '../lib/javascript.mjs';
import { smallWork } from '../lib/paces.mjs';
import { Scope } from '../lib/python.mjs';
import { race } from '../lib/race.mjs';

/** Strided's entrant, which views the variable `name`, reads its facts and lets go. */
function viewer(scope, name) {
  const work = (array) => {
    const view = StridedMemoryView.from(array);
    const facts = { shape: view.shape, strides: view.strides, dtype: view.dtype };
    view.close();
    return facts;
  };
  const isRight = ({ shape, strides, dtype }) =>
    `${shape} ${strides} ${dtype.name}` === '16,16 16,1 float32';
  return [batched('from(array), read, close()', [scope.value(name)], work, isRight)];
}

async function ofNumPyArray(quick) {
  const scope = new Scope("array = np.empty((16, 16), 'float32')");
  const setup = 'from_dlpack, from_any_interface = View.from_dlpack, View.from_any_interface';
  const inPython = (method) =>
    scope.idiom(
      `v = ${method}(array, -1); shape = v.shape; strides = v.strides; dtype = v.dtype; del v`,
      'shape == (16, 16) and strides in ((16, 1), None) and dtype == np.float32',
    );
  const entrants = {
    Strided: viewer(scope, 'array'),
    'cuda.core': scope.optional('cuda.core', setup, () =>
      ['from_dlpack', 'from_any_interface'].map(inPython),
    ),
  };
  const timings = await race(entrants, smallWork(quick));
  scope.close();
  return { timings };
}

async function ofTensor(quick) {
  const scope = new Scope('to_numpy = np.from_dlpack');
  const entrants = scope.optional('PyTorch', 'tensor = torch.zeros(16, 16)', () => {
    const NumPy = [scope.idiom('out = to_numpy(tensor)', 'out.ctypes.data == tensor.data_ptr()')];
    return { Strided: viewer(scope, 'tensor'), NumPy };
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
    ['numpy', 'NumPy array', ofNumPyArray],
    ['pytorch', 'PyTorch tensor', ofTensor],
  ].map(([id, name, run]) => ({ id: `view/${id}`, suite: 'view', name, run: () => run(quick) }));
}
