/** Writes arrays as a .npz archive. */

import { StridedError } from '@strided/layout';
import type { Steps } from '@strided/layout/internal';
import type { Sink } from '../disk/sink.js';
import { quoted } from '../errors.js';
import { fflate } from '../libraries.js';
import { LONGEST_DIRECTORY } from '../limits.js';
import { NPY_ALIGNMENT, npyContent } from '../npy/write.js';
import { pause } from '../pause.js';
import { type Content, ContentWriter, sizeOfContent } from '../write/content.js';
import type { Savable } from '../write/savable.js';
import { newChecksum } from '../zip/checksum.js';
import {
  DEFLATED,
  directoryEntry,
  endRecords,
  localHeader,
  type Member,
  STORED,
} from '../zip/records.js';

/** What is deflated between two turns of the event loop. */
const DEFLATED_BYTES = 2 ** 17;

/** At most what a member takes in the directory, apart from its name. */
const ENTRY_BYTES = 46 + 28;

/** The members, by file name. It throws for whatever cannot be saved. */
export function npzMembers(arrays: ReadonlyMap<string, Savable>): Map<string, Content> {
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

/** Writes a member's data, and notes its checksum and packed size. */
function* writeData(
  writer: ContentWriter,
  content: Content,
  member: Member,
  sink: Sink,
): Steps<void> {
  const ready: Uint8Array[] = [];
  const deflater =
    member.method === DEFLATED ? new (fflate().Deflate)((bytes) => ready.push(bytes)) : undefined;
  const checksum = newChecksum();
  member.packedSize = 0;
  function* flush(): Steps<void> {
    for (const bytes of ready.splice(0)) {
      member.packedSize += bytes.length;
      yield* sink.write(bytes);
    }
  }
  function* write(bytes: Uint8Array): Steps<void> {
    checksum.add(bytes);
    if (deflater === undefined) ready.push(bytes);
    for (let at = 0; deflater && at < bytes.length; at += DEFLATED_BYTES) {
      deflater.push(bytes.subarray(at, at + DEFLATED_BYTES));
      yield* flush();
      yield* pause();
    }
    yield* flush();
  }
  yield* writer.write(content, { write });
  deflater?.push(new Uint8Array(0), true);
  yield* flush();
  member.crc = checksum.end();
}

/** Writes the archive. The same arrays always give the same bytes. */
export function* writeNpz(
  contents: Map<string, Content>,
  compress: boolean,
  writer: ContentWriter,
  sink: Sink,
): Steps<void> {
  const members: Member[] = [];
  let position = 0;
  for (const [filename, content] of contents) {
    const member: Member = {
      name: new TextEncoder().encode(filename),
      method: compress ? DEFLATED : STORED,
      crc: 0,
      size: sizeOfContent(content),
      packedSize: 0,
      headerPosition: position,
    };
    // A pipe's header cannot be filled in afterwards, so its data is measured first.
    if (!sink.rewrite) yield* writeData(new ContentWriter(), content, member, { *write() {} });
    const header = localHeader(member, NPY_ALIGNMENT);
    yield* sink.write(header);
    yield* writeData(writer, content, member, sink);
    if (sink.rewrite) yield* sink.rewrite(localHeader(member, NPY_ALIGNMENT), position);
    position += header.length + member.packedSize;
    members.push(member);
  }
  let length = 0;
  for (const member of members) {
    const entry = directoryEntry(member);
    length += entry.length;
    yield* sink.write(entry);
  }
  yield* sink.write(endRecords(members.length, position, length));
}
