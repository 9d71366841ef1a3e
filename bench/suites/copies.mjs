/** Large copies into a reused destination, where every library reads and writes the same addresses. */

import { denseLoops } from '../dense/loops.mjs';
import { isPermutation, namedCases, permutationCases, roomFor, sourceOf } from '../lib/cases.mjs';
import { single, spoiling } from '../lib/javascript.mjs';
import { block, noise, shaped, startAlike } from '../lib/memory.mjs';
import { largeWork } from '../lib/paces.mjs';
import { race } from '../lib/race.mjs';
import { memcpy, pythonCopies, scopeOf } from './copies-python.mjs';

function stridedCopy(src, dst, isRight) {
  return single('dst.copyFrom(src)', () => dst.copyFrom(src), isRight);
}

/** The named cases and the seeded permutations. */
export function copyJobs({ quick, isSingle }) {
  const groups = { named: namedCases(quick), permutation: permutationCases(quick) };
  const threading = isSingle ? 'one-thread' : 'all-threads';
  let memory;

  async function run(copy) {
    const room = roomFor(Object.values(groups).flat());
    memory ??= { source: noise(room), target: block(room), expected: block(room) };
    const scope = scopeOf(copy, memory);
    const { source, target, expected } = memory;
    const isRight = () => startAlike(target, expected, copy.bytes);
    const [src, dst] = [sourceOf(copy, source), shaped(target, copy.dtype, copy.layout.shape)];
    const isDense = () => startAlike(target, source, copy.bytes);
    const [from, to] = [source, target].map((side) => shaped(side, 'uint8', [copy.bytes]));
    const entrants = {
      Strided: [stridedCopy(src, dst, isRight)],
      dense: [stridedCopy(from, to, isDense), memcpy(scope, isDense)],
      ...(isSingle && { 'C loop': denseLoops(scope, isDense) }),
      ...pythonCopies(scope, copy, isRight),
    };
    const output = target.bytes.subarray(0, copy.bytes);
    const timings = await race(spoiling(output, entrants), largeWork(quick));
    for (const each of [src, dst, from, to, scope]) each.close();
    const { shape, stridesInBytes, itemsize } = copy.layout;
    return { source: { shape, stridesInBytes, itemsize }, timings };
  }

  return Object.entries(groups).flatMap(([group, cases]) =>
    cases.map((copy) => ({
      id: `copy/${group}/${copy.name}/${threading}`,
      suite: 'copy',
      name: copy.name,
      bytes: copy.bytes,
      isPermutation: isPermutation(copy),
      isDense: copy.layout.isContiguousC,
      ...{ group, threading },
      run: () => run(copy),
    })),
  );
}
