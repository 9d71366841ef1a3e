/** Transposes with a cast, beside the same transpose in the wider of the two types with none. */

import { dtype } from '@strided/layout';
import { spoiling } from '../lib/javascript.mjs';
import { middlingWork } from '../lib/paces.mjs';
import { race } from '../lib/race.mjs';
import { define } from '../sweep/cases.mjs';
import { blocksFor, sidesOf } from '../sweep/sides.mjs';

const CASTS = [
  'float32 to float16',
  'float32 to bfloat16',
  'float32 to uint8',
  'float16 to float32',
  'uint8 to float32',
  'float64 to float32',
];

/** Each cast of a matrix that fits the caches, and of one that does not. They belong on one thread. */
export function castJobs({ quick }) {
  const shapes = quick
    ? [[96, 128]]
    : [
        [768, 768],
        [3000, 4000],
      ];
  const cases = shapes.flatMap((shape) =>
    CASTS.map((types) => define(`${types}, ${shape.join('x')}`, types, shape, [1, 0])),
  );
  let blocks;

  async function run(copy) {
    const { from, to } = copy;
    const wider = dtype(from).itemsize > dtype(to).itemsize ? from : to;
    // The two sources hold different values, so they cannot share memory.
    blocks ??= [blocksFor(cases), blocksFor(cases)];
    const [cast, plain] = [copy, { ...copy, from: wider, to: wider }].map((each, i) =>
      sidesOf(each, blocks[i]),
    );
    const entrants = {
      ...spoiling(cast.output, { Strided: [cast.idiom] }),
      ...spoiling(plain.output, { 'no cast': [plain.idiom] }),
    };
    const timings = await race(entrants, { ...middlingWork(quick), budget: 2e8 });
    for (const { scope } of [cast, plain]) scope.close();
    return { timings };
  }

  return cases.map((copy) => ({
    id: `cast/${copy.from}-to-${copy.to}/${copy.shape.join('x')}`,
    suite: 'cast',
    name: copy.name,
    run: () => run(copy),
  }));
}
