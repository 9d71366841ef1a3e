/** Large copies into dense memory, where every library reads and writes the same addresses. */

import { namedCases, randomCases, roomFor, sourceOf } from '../lib/cases.mjs';
import { single, spoiling } from '../lib/javascript.mjs';
import { block, noise, shaped, startAlike } from '../lib/memory.mjs';
import { largeWork, race } from '../lib/race.mjs';
import { javaScriptCopies } from './copies-javascript.mjs';
import { memcpy, pythonCopies, scopeOf } from './copies-python.mjs';

function stridedCopy(src, dst, isFresh, isRight) {
  if (!isFresh) return single('dst.copyFrom(src)', () => dst.copyFrom(src), isRight);
  return single(
    'src.copy()',
    () => src.copy(),
    (out) => out.layout.isContiguousC && isRight(out.copyTo(dst)),
    (out) => out.close(),
  );
}

/** Every case, into a reused and a fresh destination. */
export function copyJobs({ quick, isSingle }) {
  const groups = { named: namedCases(quick), random: randomCases(quick) };
  const threading = isSingle ? 'one-thread' : 'all-threads';
  let memory;
  let current;

  function run(copy, isFresh) {
    const room = roomFor(Object.values(groups).flat());
    memory ??= { source: noise(room), target: block(room), expected: block(room) };
    if (current?.copy !== copy) {
      current?.scope.close();
      current = { copy, scope: scopeOf(copy, memory) };
    }
    const { source, target, expected } = memory;
    const isRight = () => startAlike(target, expected, copy.bytes);
    const [src, dst] = [sourceOf(copy, source), shaped(target, copy.dtype, copy.layout.shape)];
    const entrants = {
      Strided: [stridedCopy(src, dst, isFresh, isRight)],
      memcpy: memcpy(current.scope, isFresh, () => startAlike(target, source, copy.bytes)),
      ...pythonCopies(current.scope, copy, isFresh, isRight),
      // They have one thread, and a fresh typed array would not get huge pages as the others do.
      ...(isSingle && !isFresh && javaScriptCopies(copy, memory, isRight)),
    };
    const timings = race(
      spoiling(target.bytes.subarray(0, copy.bytes), entrants),
      largeWork(quick),
    );
    src.close();
    dst.close();
    const { shape, stridesInBytes, itemsize } = copy.layout;
    return { source: { shape, stridesInBytes, itemsize }, timings };
  }

  return Object.entries(groups).flatMap(([group, cases]) =>
    cases.flatMap((copy) =>
      ['reused', 'fresh'].map((destination) => ({
        id: `copy/${group}/${copy.name}/${destination}/${threading}`,
        suite: 'copy',
        name: copy.name,
        bytes: copy.bytes,
        ...{ group, destination, threading },
        run: () => run(copy, destination === 'fresh'),
      })),
    ),
  );
}
