/** A file that is replaced keeps its mappings, whose writes would then reach no file. */

import { backend } from '@strided/buffer/internal/backend';
import { collectAll } from '@strided/buffer/internal/memory';
import { StridedError } from '@strided/layout';
import { quoted } from '../errors.js';
import { openDescriptor } from './descriptors.js';
import { fs } from './node.js';

const MAPPINGS = '/proc/self/maps';

function hasOwnMapping(path: string): boolean {
  let descriptor: number;
  try {
    descriptor = openDescriptor(path, 'r');
  } catch {
    // What cannot be read was not mapped.
    return false;
  }
  try {
    return backend().files.isMappedForWriting(descriptor);
  } finally {
    fs().closeSync(descriptor);
  }
}

/** Linux's list has those of Python and of other addons too. */
function isMappedForWriting(path: string): boolean {
  if (!fs().existsSync(MAPPINGS)) return backend().isNative && hasOwnMapping(path);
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
