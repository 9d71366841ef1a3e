/** Finds the arrays in a .npz archive. */

import { type Steps, StridedError } from '@strided/layout/internal';
import { malformed, quoted } from '../errors.js';
import type { Contents, Format, Stored } from '../format.js';
import { type Input, readingAhead } from '../input.js';
import { NPY_SIGNATURE, type Npy, readNpyHeader, USUAL_NPY_HEADER } from '../npy/read.js';
import { latin1 } from '../text.js';
import { type Entry, isZip, readDirectory } from '../zip/directory.js';
import {
  checkEntry,
  labelOf,
  memberReader,
  positionOf,
  startOfMember,
  USUAL_MEMBER_HEADER,
} from '../zip/member.js';
import { STORED } from '../zip/records.js';

/** A member's bytes, and where they start. */
function* openMember(given: Input, entry: Entry): Steps<Npy & { position: number }> {
  checkEntry(given, entry);
  const ahead = USUAL_MEMBER_HEADER + entry.name.length + USUAL_NPY_HEADER;
  const source = yield* readingAhead(given, entry.headerPosition, ahead);
  const position = yield* positionOf(source, entry);
  const start = (length: number): Steps<Uint8Array> =>
    startOfMember(source, entry, position, length);
  return { label: labelOf(source, entry), size: entry.size, start, position };
}

function* storedMember(source: Input, entry: Entry): Steps<Stored> {
  const member = yield* openMember(source, entry);
  const { position } = member;
  const { info, layout, size } = yield* readNpyHeader(member);
  const reader = (held: Input) => memberReader(held, entry, position, size);
  return {
    info,
    layout,
    place: { position: entry.method === STORED ? position + size : undefined, reader },
  };
}

/** What macOS adds for each file that it packs. */
const RESOURCE_FORK = /(^|\/)(__MACOSX\/|\._[^/]*$)/;

/** As in NumPy, the first bytes decide. A name is trusted if it is plain, so that damage is reported. */
function* isArray(source: Input, entry: Entry): Steps<boolean> {
  if (entry.name.endsWith('.npy') && !RESOURCE_FORK.test(entry.name)) return true;
  if (entry.name.endsWith('/') || entry.size < NPY_SIGNATURE.length) return false;
  try {
    const member = yield* openMember(source, entry);
    return latin1(yield* member.start(NPY_SIGNATURE.length)) === NPY_SIGNATURE;
  } catch (error) {
    if (error instanceof StridedError && error.code === 'ERR_FORMAT') return false;
    throw error;
  }
}

/** As in NumPy, a name loses its `.npy`, and the last of two equal names counts. */
function* read(source: Input): Steps<Contents> {
  const tensors = new Map<string, () => Steps<Stored>>();
  for (const entry of yield* readDirectory(source)) {
    if (!(yield* isArray(source, entry))) continue;
    const name = entry.name.replace(/\.npy$/, '');
    if (tensors.has(name) && name.includes('\ufffd')) {
      const cause = `names that are not UTF-8 read alike, as ${quoted(name)}; pack it again with np.savez`;
      throw malformed(source.label, 'in its directory', cause);
    }
    tensors.set(name, () => storedMember(source, entry));
  }
  return { tensors, hasMoreHeaders: true };
}

/** NumPy's archive of arrays. */
export const NPZ: Format = {
  name: 'a .npz or other zip archive',
  opener: 'openNpz',
  endings: ['.npz'],
  matches: isZip,
  read,
};
