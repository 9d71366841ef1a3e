/** The JavaScript back end, as a browser gets it, beside what a page could use instead. */

import { gzipSync } from 'node:zlib';
import { namedCases, roomFor } from '../lib/cases.mjs';
import { batched, single, spoiling } from '../lib/javascript.mjs';
import { block, noise, shaped, startAlike } from '../lib/memory.mjs';
import { largeWork, smallWork } from '../lib/paces.mjs';
import { race } from '../lib/race.mjs';
import { javaScriptCopies } from './copies-javascript.mjs';
import { imageSizes, normalising } from './normalise.mjs';

const backends = () => import('../../test/support/backends.mjs');

function copyJobs(quick) {
  const cases = namedCases(quick);
  let memory;
  async function run(copy) {
    const { StridedMemoryView } = (await backends()).withoutAddon;
    const room = roomFor(cases);
    memory ??= { source: noise(room), target: block(room), expected: block(room) };
    const { source, target, expected } = memory;
    const { dtype, layout } = copy;
    const src = StridedMemoryView.fromTypedArray(source.bytes, { dtype, layout });
    const dst = StridedMemoryView.fromTypedArray(target.bytes, { dtype, shape: layout.shape });
    shaped(expected, dtype, layout.shape).copyFrom(
      shaped(source, dtype, copy.shape).view({ layout }),
    );
    const isRight = () => startAlike(target, expected, copy.bytes);
    const { ndarray, 'JS loop': loop } = javaScriptCopies(copy, memory, isRight);
    const Strided = [single('dst.copyFrom(src)', () => dst.copyFrom(src), isRight)];
    const entrants = spoiling(target.bytes.subarray(0, copy.bytes), {
      Strided,
      ndarray,
      'JS loop': loop,
    });
    return { timings: await race(entrants, largeWork(quick)) };
  }
  return cases.map((copy) => ({ group: 'copy', name: copy.name, run: () => run(copy) }));
}

function normaliseJobs(quick) {
  async function run(height, width) {
    const { StridedMemoryView } = (await backends()).withoutAddon;
    const { source, target, options, isRight, loop } = normalising(height, width);
    const src = StridedMemoryView.fromTypedArray(source.bytes, {
      shape: [height, width, 3],
    }).permuted([2, 0, 1]);
    const dst = StridedMemoryView.fromTypedArray(target.bytes, {
      dtype: 'float32',
      shape: src.shape,
    });
    const Strided = [
      batched('dst.copyFrom(src, options)', [src], (s) => dst.copyFrom(s, options), isRight),
    ];
    return {
      timings: await race(spoiling(target.bytes, { Strided, 'JS loop': [loop] }), smallWork(quick)),
    };
  }
  return imageSizes(quick).map((size) => ({
    group: 'normalise',
    name: `normalise ${size.join('x')}`,
    run: () => run(...size),
  }));
}

async function bundleSize() {
  const program = `import { StridedMemoryView } from 'strided';
    console.log(StridedMemoryView.fromTypedArray(new Uint8Array(6), { shape: [2, 3] }).permuted([1, 0]).copy());`;
  const text = await (await backends()).browserBundle(program, { minify: true });
  return {
    minifiedBytes: Buffer.byteLength(text),
    gzippedBytes: gzipSync(text, { level: 9 }).length,
  };
}

/** The named copies, normalising, and the size of a bundle. */
export function withoutAddonJobs({ quick }) {
  return [
    ...copyJobs(quick),
    ...normaliseJobs(quick),
    { group: 'size', name: 'bundle', run: bundleSize },
  ].map((job) => ({
    id: `javascript/${job.name.replace(' ', '/')}`,
    suite: 'javascript',
    ...job,
  }));
}
