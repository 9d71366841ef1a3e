/** Writes arrays as a .npz archive. */

import { StridedError } from '@strided/layout';
import type { Steps } from '@strided/layout/internal';
import type { StridedMemoryView } from '@strided/memoryview';
import type { ZipInputFile } from 'fflate';
import { type Content, ContentWriter, type Sink } from '../content.js';
import { quoted } from '../errors.js';
import { fflate } from '../libraries.js';
import { LONGEST_DIRECTORY } from '../limits.js';
import { NPY_ALIGNMENT, npyContent } from '../npy/write.js';
import { pause } from '../pause.js';
import { newChecksum } from './checksum.js';
import { DEFLATED, STORED } from './member.js';

/** What is deflated between two turns of the event loop. */
const DEFLATED_BYTES = 2 ** 17;

/** The extra field that zip's specification reserves for aligning a member. */
const PADDING_FIELD = 0xa11e;

/** At most what a member takes in the directory, apart from its name. */
const ENTRY_BYTES = 46 + 28 + 2 * NPY_ALIGNMENT;

/** The members, by file name. It throws for whatever cannot be saved. */
export function npzMembers(arrays: Map<string, StridedMemoryView>): Map<string, Content> {
  const members = new Map<string, Content>();
  let directory = 0;
  for (const [name, array] of arrays) {
    const { length } = new TextEncoder().encode(`${name}.npy`);
    directory += length + ENTRY_BYTES;
    // Python's zipfile cuts a name at a zero.
    if (name.includes('\0') || length > 0xffff) {
      throw new StridedError(
        'ERR_ARGUMENT',
        `a name in a zip archive has under 64 KiB and no zero character, got ${quoted(name)}`,
      );
    }
    // NumPy looks for a member under the very name first, and would find that of the shorter one.
    if (name.endsWith('.npy') && arrays.has(name.slice(0, -4))) {
      throw new StridedError(
        'ERR_ARGUMENT',
        `NumPy cannot tell ${quoted(name)} from ${quoted(name.slice(0, -4))}; rename one`,
      );
    }
    members.set(`${name}.npy`, npyContent(array, quoted(name)));
  }
  if (directory > LONGEST_DIRECTORY) {
    throw new StridedError(
      'ERR_ARGUMENT',
      `these names are past the limit of ${LONGEST_DIRECTORY} bytes of directory; save several files`,
    );
  }
  return members;
}

/** Pads a member's header, so that a mapping of the archive has the array aligned. */
function alignment(position: number, filename: string): Record<number, Uint8Array> {
  const end = position + 30 + new TextEncoder().encode(filename).length + 4 + 2;
  const field = new Uint8Array(2 + ((NPY_ALIGNMENT - (end % NPY_ALIGNMENT)) % NPY_ALIGNMENT));
  field[0] = NPY_ALIGNMENT;
  return { [PADDING_FIELD]: field };
}

/** Writes the archive. The same arrays always give the same bytes. */
export function* writeNpz(
  members: Map<string, Content>,
  compress: boolean,
  sink: Sink,
): Steps<void> {
  const { Zip, Deflate } = fflate();
  const ready: Uint8Array[] = [];
  let position = 0;
  let failure: Error | null = null;
  const zip = new Zip((error, bytes) => {
    failure ??= error;
    if (error === null) ready.push(bytes);
  });
  function* flush(): Steps<void> {
    if (failure !== null) throw failure;
    for (const bytes of ready.splice(0)) {
      position += bytes.length;
      yield* sink.write(bytes);
    }
  }

  const writer = new ContentWriter();
  for (const [filename, content] of members) {
    const extra = compress ? undefined : alignment(position, filename);
    const member: ZipInputFile = {
      filename,
      extra,
      size: 0,
      crc: 0,
      compression: compress ? DEFLATED : STORED,
      mtime: new Date(1980, 0, 1, 12),
    };
    zip.add(member);
    const emit = (bytes: Uint8Array, isLast: boolean): void =>
      member.ondata?.(null, bytes as Uint8Array<ArrayBuffer>, isLast);
    const checksum = newChecksum();
    const deflater = compress ? new Deflate(emit) : undefined;
    function* write(bytes: Uint8Array): Steps<void> {
      checksum.add(bytes);
      member.size += bytes.length;
      if (deflater === undefined) emit(bytes, false);
      for (let at = 0; deflater && at < bytes.length; at += DEFLATED_BYTES) {
        deflater.push(bytes.subarray(at, at + DEFLATED_BYTES));
        yield* flush();
        yield* pause();
      }
      yield* flush();
    }
    yield* writer.write(content, { write });
    member.crc = checksum.end();
    if (deflater) deflater.push(new Uint8Array(0), true);
    else emit(new Uint8Array(0), true);
    yield* flush();
  }
  zip.end();
  yield* flush();
}
