/** Large copies into dense memory, where every library reads and writes the same addresses. */

import { StridedMemoryView } from '@strided/memoryview';
import {
  isPermutation,
  namedCases,
  permutationCases,
  randomCases,
  roomFor,
  sourceOf,
} from '../lib/cases.mjs';
import { single, spoiling } from '../lib/javascript.mjs';
import { block, noise, shaped, startAlike } from '../lib/memory.mjs';
import { largeWork } from '../lib/paces.mjs';
import { race } from '../lib/race.mjs';
import { javaScriptCopies } from './copies-javascript.mjs';
import { memcpy, pythonCopies, scopeOf } from './copies-python.mjs';

/** More than Strided keeps of the blocks that were just freed. */
const CACHE_BYTES = 128 * 2 ** 20;

/** The idiom, with every cached block of this size taken away before each call. */
function withEmptyCache(idiom, size) {
  const timeOne = () => {
    const length = Math.ceil(CACHE_BYTES / Math.max(size, 2 ** 20));
    const taken = Array.from({ length }, () => StridedMemoryView.empty([size], 'uint8'));
    const time = idiom.time(1);
    for (const view of taken) view.close();
    return time;
  };
  return {
    ...idiom,
    time: (count) => Array.from({ length: count }, timeOne).reduce((a, b) => a + b),
  };
}

function stridedCopy(src, dst, destination, isRight) {
  if (destination === 'reused')
    return single('dst.copyFrom(src)', () => dst.copyFrom(src), isRight);
  const idiom = single(
    'src.copy()',
    () => src.copy(),
    (out) => out.layout.isContiguousC && isRight(out.copyTo(dst)),
    (out) => out.close(),
  );
  return destination === 'cold' ? withEmptyCache(idiom, src.size * src.itemsize) : idiom;
}

/** The destinations of a group of cases. Cold ones have processes of their own, where malloc keeps nothing. */
function destinationsOf(group, isCold) {
  if (isCold) return group === 'named' ? ['cold'] : [];
  return group === 'named' ? ['reused', 'cached'] : ['reused'];
}

/** Every case into a reused destination, and the named ones into fresh ones too. */
export function copyJobs({ quick, isSingle, isCold }) {
  const groups = {
    named: namedCases(quick),
    permutation: permutationCases(quick),
    random: randomCases(quick),
  };
  const threading = isSingle ? 'one-thread' : 'all-threads';
  let memory;
  let current;

  async function run(copy, destination) {
    const isFresh = destination !== 'reused';
    const room = roomFor(Object.values(groups).flat());
    memory ??= { source: noise(room), target: block(room), expected: block(room) };
    if (current?.copy !== copy) {
      current?.scope.close();
      current = { copy, scope: scopeOf(copy, memory) };
    }
    const { source, target, expected } = memory;
    const isRight = () => startAlike(target, expected, copy.bytes);
    const [src, dst] = [sourceOf(copy, source), shaped(target, copy.dtype, copy.layout.shape)];
    const isDense = () => startAlike(target, source, copy.bytes);
    const [from, to] = [source, target].map((side) => shaped(side, 'uint8', [copy.bytes]));
    const entrants = {
      Strided: [stridedCopy(src, dst, destination, isRight)],
      dense: [stridedCopy(from, to, destination, isDense), memcpy(current.scope, isFresh, isDense)],
      ...pythonCopies(current.scope, copy, isFresh, isRight),
      // They have one thread, and a fresh typed array would not get huge pages as the others do.
      ...(isSingle && !isFresh && javaScriptCopies(copy, memory, isRight)),
    };
    const timings = await race(
      spoiling(target.bytes.subarray(0, copy.bytes), entrants),
      largeWork(quick),
    );
    for (const view of [src, dst, from, to]) view.close();
    const { shape, stridesInBytes, itemsize } = copy.layout;
    return { source: { shape, stridesInBytes, itemsize }, timings };
  }

  return Object.entries(groups).flatMap(([group, cases]) =>
    cases.flatMap((copy) =>
      destinationsOf(group, isCold).map((destination) => ({
        id: `copy/${group}/${copy.name}/${destination}/${threading}`,
        suite: 'copy',
        name: copy.name,
        bytes: copy.bytes,
        isPermutation: isPermutation(copy),
        ...{ group, destination, threading },
        run: () => run(copy, destination),
      })),
    ),
  );
}
