/** A file that is replaced keeps its mappings, whose writes would then reach no file. */

import { collectAll } from '@strided/buffer/internal/memory';
import { StridedError } from '@strided/layout';
import { quoted } from '../errors.js';
import { fs } from './node.js';

const MAPPINGS = '/proc/self/maps';

/** Linux's list has those of every thread, whatever holds them. */
function isMappedForWriting(path: string): boolean {
  if (!fs().existsSync(MAPPINGS)) return false;
  const ending = ` ${path.replaceAll('\n', '\\012')}`;
  const lines = fs().readFileSync(MAPPINGS, 'utf8').split('\n');
  return lines.some((line) => line.endsWith(ending) && /^\S+ .w.s /.test(line));
}

/** Throws if this process has the file at `path`, which has no links in it, mapped for writing. */
export function refuseIfMapped(path: string): void {
  if (!isMappedForWriting(path)) return;
  // The mapping may have been dropped.
  collectAll();
  if (!isMappedForWriting(path)) return;
  throw new StridedError(
    'ERR_IO',
    `cannot save ${quoted(path)}: it is mapped for writing, and later writes to the mapping would be lost. They reach the file with no save; to replace it, close() the mapping first`,
  );
}
