/** Copies of 64 to 64K float32 elements, where the cost of the call counts. */

import { batched, spoiling } from '../lib/javascript.mjs';
import { block, noise, shaped, startAlike } from '../lib/memory.mjs';
import { smallWork } from '../lib/paces.mjs';
import { Scope } from '../lib/python.mjs';
import { race } from '../lib/race.mjs';

/** Each kind's source, from a dense array of two squares. */
const KINDS = {
  contiguous: [(a) => a.sliced(0), 'a[0]'],
  transposed: [(a) => a.sliced(0).permuted([1, 0]), 'a[0].T'],
  'every-second': [
    (a) => a.reshaped([a.shape[1], -1]).sliced(':, ::2'),
    'a.reshape(side, -1)[:, ::2]',
  ],
};

async function run([derive, expression], side, quick) {
  const size = 4 * side * side;
  const [source, target, expected] = [noise(2 * size), block(size), block(size)];
  const scope = new Scope(
    `a = shaped(source, 'float32', (2, side, side))
src, dst, copyto = ${expression}, shaped(target, 'float32', (side, side)), np.copyto
shaped(expected, 'float32', (side, side))[...] = src`,
    { source: source.view, target: target.view, expected: expected.view, side },
  );
  const src = derive(shaped(source, 'float32', [2, side, side]));
  const dst = shaped(target, 'float32', [side, side]);
  const isRight = () => startAlike(target, expected, size);
  const entrants = {
    Strided: [batched('dst.copyFrom(src)', [src], (view) => dst.copyFrom(view), isRight)],
    NumPy: [scope.idiom('copyto(dst, src)', 'dst.tobytes() == np.asarray(expected).tobytes()')],
  };
  const timings = await race(spoiling(target.bytes, entrants), smallWork(quick));
  scope.close();
  return { timings };
}

/** Each kind at each size. */
export function smallCopyJobs({ quick }) {
  return Object.entries(KINDS).flatMap(([kind, sources]) =>
    [8, 16, 32, 64, 128, 256].map((side) => ({
      id: `small/${kind}/${side * side}`,
      suite: 'small',
      name: `${kind} ${side * side}`,
      run: () => run(sources, side, quick),
    })),
  );
}
