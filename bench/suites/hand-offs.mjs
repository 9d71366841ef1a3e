/** A view handed to a Python library, beside the same library taking an array inside Python. */

import { StridedMemoryView } from '@strided/memoryview';
import { batched } from '../lib/javascript.mjs';
import { smallWork } from '../lib/paces.mjs';
import { Scope } from '../lib/python.mjs';
import { race } from '../lib/race.mjs';

/** Both sides look `from_dlpack` up in its module each time, and let go of the result. */
function entrantsOf(scope, module, addressOf) {
  const library = scope.value(module);
  const views = Array.from({ length: 8 }, (_, at) =>
    StridedMemoryView.zeros([16 + at, 16], 'float32'),
  );
  const work = (view) => library.from_dlpack(view)[Symbol.dispose]();
  const address = scope.value(`lambda out: ${addressOf}`);
  const isRight = (_, view) => BigInt(address(library.from_dlpack(view))) === view.ptr;
  return {
    Strided: [batched(`${module}.from_dlpack(view), disposed`, views, work, isRight)],
    'inside Python': [
      scope.idiom(`out = ${module}.from_dlpack(array)`, `${addressOf} == array.ctypes.data`),
    ],
  };
}

async function run(name, module, addressOf, quick) {
  const scope = new Scope("array = np.zeros((16, 16), 'float32')");
  const make = () => entrantsOf(scope, module, addressOf);
  const entrants = name === 'NumPy' ? make() : scope.optional(name, '', make);
  const timings = await race(
    typeof entrants === 'string' ? { [name]: entrants } : entrants,
    smallWork(quick),
  );
  scope.close();
  return { timings };
}

/** To NumPy and to PyTorch. */
export function handOffJobs({ quick }) {
  return [
    ['NumPy', 'np', 'out.ctypes.data'],
    ['PyTorch', 'torch', 'out.data_ptr()'],
  ].map(([name, ...how]) => ({
    id: `hand-off/${name.toLowerCase()}`,
    suite: 'hand-off',
    name: `a view to ${name}`,
    run: () => run(name, ...how, quick),
  }));
}
