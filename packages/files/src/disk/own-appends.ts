/** Remembers this thread's appends. They change no earlier row, so a file that is open stays readable. */

import type { Stats } from 'node:fs';
import type { Steps } from '@strided/layout/internal';
import { fs } from './node.js';

/** A file that is forgotten counts as changed, which is safe. */
const MOST_FILES = 1024;

/** Appends to one file, with no other write between them. */
interface Series {
  /** The numbers of the first append and of the latest, and the file before the one and after the other. */
  readonly first: number;
  latest: number;
  readonly before: Stats;
  after: Stats;
  running: number;
}

const seriesByFile: Map<string, Series> = /* @__PURE__ */ new Map();
let count = 0;

const keyOf = ({ dev, ino }: Stats): string => `${dev} ${ino}`;

function isSame(a: Stats, b: Stats): boolean {
  return a.size === b.size && a.mtimeMs === b.mtimeMs && a.ctimeMs === b.ctimeMs;
}

/** A number that rises as any append starts or ends. */
export function appendsSoFar(): number {
  return count;
}

/** Runs `append`, which may only add to the file and raise the count of rows in its header. */
export function* noting(descriptor: number, append: Steps<void>): Steps<void> {
  const before = fs().fstatSync(descriptor);
  const known = seriesByFile.get(keyOf(before));
  const isNext = known !== undefined && (known.running > 0 || isSame(known.after, before));
  const series = isNext
    ? known
    : { first: ++count, latest: count, before, after: before, running: 0 };
  seriesByFile.delete(keyOf(before));
  if (seriesByFile.size === MOST_FILES)
    seriesByFile.delete(seriesByFile.keys().next().value as string);
  seriesByFile.set(keyOf(before), series);
  series.running++;
  try {
    yield* append;
  } finally {
    series.running--;
    series.latest = ++count;
    series.after = fs().fstatSync(descriptor);
  }
}

/** Whether such appends, and nothing else, have come since {@link appendsSoFar} gave `since`. */
export function isOnlyAppendedTo(then: Stats, now: Stats, since: number): boolean {
  const series = seriesByFile.get(keyOf(then));
  if (series === undefined || (series.first > since && !isSame(series.before, then))) return false;
  return series.running > 0 || (series.latest > since && isSame(series.after, now));
}
