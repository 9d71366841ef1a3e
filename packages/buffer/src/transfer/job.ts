/** Runs jobs on regions. Every call that has an async twin comes through here. */

import { describe, type Step, StridedError } from '@strided/layout/internal';
import { backend, type Job } from '../backend/index.js';
import { prepareToHold, retrying } from '../memory/index.js';
import type { Region } from './region.js';

/** Throws unless the region is there and may be written. */
export function checkWritable({ storage, layout, readonly }: Region): void {
  storage.check();
  if (readonly) {
    throw new StridedError(
      'ERR_READONLY',
      `cannot write to a read-only or broadcast array of shape ${describe(layout.shape)}; ` +
        'copy() it first',
    );
  }
}

function check({ dst, sources }: Job<Region>): void {
  if (dst !== undefined) checkWritable(dst);
  for (const src of sources) src.storage.check();
}

/** Runs a job on this thread. */
export function runJob(job: Job<Region>): void {
  check(job);
  // A job that overlaps, or crosses to a GPU, allocates before it writes.
  retrying(() => backend().run(job));
}

const canBeHeld = ({ storage }: Region): boolean => prepareToHold(storage, 'work');

/** Runs a job off the event loop. It holds its own references from the moment that this returns. */
export async function startJob(job: Job<Region>): Promise<void> {
  check(job);
  const isHeld = (job.dst === undefined || canBeHeld(job.dst)) && job.sources.every(canBeHeld);
  // Memory that can move is safe only while no JavaScript runs, so work on it is done now.
  await retrying(() => (isHeld ? backend().start(job) : backend().run(job, true)));
}

/** A job as one of the `Steps` of a call that has more to do around it. */
export class JobStep implements Step {
  readonly #job: Job<Region>;

  constructor(job: Job<Region>) {
    this.#job = job;
  }

  now(): void {
    runJob(this.#job);
  }

  later(): Promise<void> {
    return startJob(this.#job);
  }
}
