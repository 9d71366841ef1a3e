/** Raises the count of rows in a .npy header, and keeps the rest as its writer left it. */

import { runNow, type Steps } from '@strided/layout/internal';
import { latin1 } from '../text.js';
import { readNpyHeader } from './read.js';
import { SECTOR_BYTES } from './write.js';

const FIRST_EXTENT = /(['"]shape['"]\s*:\s*[([]\s*)(\d+)/g;

/** Bytes to write over those of a header. */
export interface Patch {
  position: number;
  bytes: Uint8Array;
}

function rowsIn(header: Uint8Array): number {
  // biome-ignore lint/correctness/useYield: nothing waits.
  function* start(length: number): Steps<Uint8Array> {
    return header.subarray(0, length);
  }
  return runNow(readNpyHeader({ label: '', size: Number.MAX_SAFE_INTEGER, start })).info.shape[0];
}

/**
 * What makes the header say `rows`, in one write that a crash cannot tear; `undefined` if it has no room
 * for that.
 */
export function patchFor(header: Uint8Array, rows: number): Patch | undefined {
  const text = latin1(header);
  const found = [...text.matchAll(FIRST_EXTENT)].at(-1);
  if (found === undefined) return undefined;
  const position = found.index + found[1].length;
  const [old, digits] = [found[2], String(rows)];
  const rest = text.slice(position + old.length, text.lastIndexOf('}') + 1);
  const changed =
    digits.length === old.length ? digits : `${digits}${rest}`.padEnd(old.length + rest.length);
  const end = position + changed.length;
  const isInOneSector =
    Math.floor(position / SECTOR_BYTES) === Math.floor((end - 1) / SECTOR_BYTES);
  // The last byte is the line feed.
  if (end >= header.length || !isInOneSector) return undefined;
  const bytes = Uint8Array.from(changed, (character) => character.charCodeAt(0));
  const patched = header.slice();
  patched.set(bytes, position);
  // What was found could be a part of a field's name.
  return rowsIn(patched) === rows ? { position, bytes } : undefined;
}
