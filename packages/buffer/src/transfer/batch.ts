/** Rows picked by index, and many sources copied into one destination. */

import { type Batch, backend, type CopySettings, type Take } from '../backend/index.js';
import { retrying } from '../memory/index.js';
import { checkWritable, holding } from './copy.js';
import type { Region } from './region.js';

/** A {@link Take} of regions. */
export interface RowCopy extends Take {
  dst: Region;
  src: Region;
  indices: Region;
}

/** A {@link Batch} of regions. */
export interface PartsCopy extends Batch {
  dst: Region;
  sources: readonly Region[];
}

function checkRows({ dst, src, indices }: RowCopy): void {
  checkWritable(dst);
  src.storage.check();
  indices.storage.check();
}

function checkParts({ dst, sources }: PartsCopy): void {
  checkWritable(dst);
  for (const src of sources) src.storage.check();
}

function blocking(settings: CopySettings): CopySettings {
  return { ...settings, blocking: true };
}

/** Copies the rows that the indices pick. */
export function copyRows(job: RowCopy): void {
  checkRows(job);
  retrying(() => backend().take(job));
}

/** The same on another thread, which holds its own references from the moment that this returns. */
export function copyRowsAsync(job: RowCopy): Promise<void> {
  checkRows(job);
  return holding(
    [job.dst.storage, job.src.storage, job.indices.storage],
    () => backend().take({ ...job, settings: blocking(job.settings) }),
    () => backend().takeAsync(job),
  );
}

/** Copies each part into its box. */
export function copyParts(job: PartsCopy): void {
  checkParts(job);
  retrying(() => backend().copyParts(job));
}

/** The same on another thread, as {@link copyRowsAsync}. */
export function copyPartsAsync(job: PartsCopy): Promise<void> {
  checkParts(job);
  return holding(
    [job.dst.storage, ...job.sources.map(({ storage }) => storage)],
    () => backend().copyParts({ ...job, settings: job.settings.map(blocking) }),
    () => backend().copyPartsAsync(job),
  );
}
