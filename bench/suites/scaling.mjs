/** The same copy at 64 MiB, which is past the caches, and at ten times that. */

import { single } from '../lib/javascript.mjs';
import { agreeInSamples, block, noise, shaped } from '../lib/memory.mjs';
import { largeWork } from '../lib/paces.mjs';
import { race } from '../lib/race.mjs';

/** Each kind's dtype and axes, then its shape at one and at ten times the size, from a unit `n`. */
const KINDS = {
  contiguous: (n) => ['float32', [0], [10 * n * n], [100 * n * n]],
  transpose: (n) => ['float32', [1, 0], [5 * n, 2 * n], [10 * n, 10 * n]],
  'nhwc-to-nchw': (n) => ['uint8', [0, 3, 1, 2], [10, n, n, 4], [100, n, n, 4]],
};

/** Each kind, on all threads. */
export function scalingJobs({ quick }) {
  const unit = quick ? 100 : 1300;
  let memory;

  async function run([dtype, axes, ...shapes]) {
    memory ??= [noise(400 * unit * unit), block(400 * unit * unit)];
    const [small, large] = shapes.map((shape) => {
      const src = shaped(memory[0], dtype, shape).permuted(axes);
      const dst = shaped(memory[1], dtype, src.shape);
      memory[1].bytes.fill(0xff);
      const copy = () => dst.copyFrom(src);
      return [single('dst.copyFrom(src)', copy, () => agreeInSamples(dst, src))];
    });
    const pace = { ...largeWork(quick), budget: 1e9 };
    return { timings: await race({ '1x the data': small, '10x the data': large }, pace) };
  }

  return Object.entries(KINDS).map(([name, kind]) => ({
    id: `scaling/${name}`,
    suite: 'scaling',
    name,
    run: () => run(kind(unit)),
  }));
}
