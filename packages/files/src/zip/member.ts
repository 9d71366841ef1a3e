/** Reads one member of a zip archive from its start, and checks it at its end. */

import type { Steps } from '@strided/layout/internal';
import { messageOf, newBytes } from '@strided/layout/internal';
import { cutShort, malformed, quoted } from '../errors.js';
import { bytesAt, dataOf, type Input, type Reader, reading, skip } from '../input.js';
import { pause } from '../pause.js';
import { utf8 } from '../text.js';
import { newChecksum } from './checksum.js';
import type { Entry } from './directory.js';
import { newInflater } from './inflater.js';
import { DEFLATED, LOCAL_HEADER, STORED } from './records.js';

const HEADER_SIZE = 30;

/** Room for a member's own header with its padding, apart from its name. */
export const USUAL_MEMBER_HEADER = 2 ** 8;

/** No deflated data grows more than this. */
const MOST_INFLATION = 1032;

/** What is inflated at a time, after a first small piece for the header. It can grow a thousandfold. */
const FIRST_PIECE = 2 ** 9;
const PIECE = 2 ** 13;

/** The compressed bytes that are read at a time, after that first piece. */
const PACKED_BYTES = 2 ** 18;

/** What is summed between two turns of the event loop. */
const CHECKED_BYTES = 2 ** 22;

function inflating(packed: Reader, { packedSize, size }: Entry, label: string): Reader {
  const ready: Uint8Array[] = [];
  const inflater = newInflater(size, (bytes) => ready.push(bytes));
  let unused = newBytes(0);
  let used = 0;
  function* inflateMore(): Steps<void> {
    if (used === packedSize)
      throw malformed(
        label,
        'at its end',
        `it inflates to fewer than the ${size} bytes that it claims`,
      );
    if (unused.length === 0) {
      unused = newBytes(Math.min(packedSize - used, used === 0 ? FIRST_PIECE : PACKED_BYTES));
      yield* packed.read(unused);
    }
    const piece = unused.subarray(0, PIECE);
    try {
      inflater.push(piece);
    } catch (error) {
      throw malformed(
        label,
        `after byte ${used} of its compressed data`,
        `it is damaged (${messageOf(error)})`,
      );
    }
    unused = unused.subarray(piece.length);
    used += piece.length;
  }
  return {
    *read(target) {
      for (let at = 0; at < target.length; ) {
        while (ready.length === 0) yield* inflateMore();
        const part = ready[0].subarray(0, target.length - at);
        target.set(part, at);
        at += part.length;
        if (part.length === ready[0].length) ready.shift();
        else ready[0] = ready[0].subarray(part.length);
      }
      if (target.length > PACKED_BYTES) yield* pause();
    },
    close() {
      inflater.close();
      packed.close?.();
    },
  };
}

/** Names a member in messages. */
export function labelOf(source: Input, { name }: Entry): string {
  return `member ${quoted(name)} of ${source.label}`;
}

/** Throws unless the directory describes a member that can be read. */
export function checkEntry(source: Input, entry: Entry): void {
  const { method, size, packedSize } = entry;
  const refuse = (cause: string): Error =>
    malformed(labelOf(source, entry), 'in the directory', cause);
  if (entry.isEncrypted) throw refuse('it is encrypted');
  if (method !== STORED && method !== DEFLATED)
    throw refuse(`compression method ${method} is not read; pack it with deflate`);
  if (method === STORED ? size !== packedSize : size > packedSize * MOST_INFLATION)
    throw refuse(`its ${packedSize} bytes cannot hold the ${size} that it claims`);
  const end = entry.headerPosition + HEADER_SIZE + packedSize;
  if (end > source.size)
    throw cutShort(source.label, source.size, `member ${quoted(entry.name)}`, end);
}

/** Where a member's bytes start, by its own header. All of them lie within the source. */
export function* positionOf(source: Input, entry: Entry): Steps<number> {
  const { name, headerPosition, packedSize } = entry;
  const what = `member ${quoted(name)}`;
  // One read has the name too, as no unit of it takes more than three bytes.
  const length = Math.max(
    Math.min(HEADER_SIZE + 3 * name.length, source.size - headerPosition),
    HEADER_SIZE,
  );
  const bytes = yield* bytesAt(source, headerPosition, length, `the header of ${what}`);
  const header = dataOf(bytes);
  const nameEnd = HEADER_SIZE + header.getUint16(26, true);
  if (
    header.getUint32(0, true) !== LOCAL_HEADER ||
    utf8(bytes.subarray(HEADER_SIZE, nameEnd)) !== name
  )
    throw malformed(source.label, `at byte ${headerPosition}`, `expected the header of ${what}`);
  const position = headerPosition + nameEnd + header.getUint16(28, true);
  if (position + packedSize > source.size)
    throw cutShort(source.label, source.size, what, position + packedSize);
  return position;
}

/** `position` is where the member's bytes start. The first `skipped` of them are not given. */
export function memberReader(
  source: Input,
  entry: Entry,
  position: number,
  skipped = 0,
): Required<Omit<Reader, 'readInto'>> {
  const label = labelOf(source, entry);
  const packed = source.reader(position, position + entry.packedSize);
  const plain = entry.method === STORED ? packed : inflating(packed, entry, label);
  const checksum = newChecksum();
  let done = 0;
  function* read(target: Uint8Array): Steps<void> {
    for (let at = 0; at < target.length; at += CHECKED_BYTES) {
      const part = target.subarray(at, at + CHECKED_BYTES);
      yield* plain.read(part);
      checksum.add(part);
      done += part.length;
    }
  }
  return {
    *read(target) {
      yield* skip({ read }, skipped - done);
      yield* read(target);
    },
    *finish() {
      yield* skip({ read }, entry.size - done);
      if (checksum.end() !== entry.crc)
        throw malformed(label, 'at its end', 'it is damaged, as its CRC-32 is wrong');
    },
    close: () => plain.close?.(),
  };
}

/** The first `length` bytes of a member, which has that many. */
export function* startOfMember(
  source: Input,
  entry: Entry,
  position: number,
  length: number,
): Steps<Uint8Array> {
  const bytes = newBytes(length);
  yield* reading(memberReader(source, entry, position), (reader) => reader.read(bytes));
  return bytes;
}
