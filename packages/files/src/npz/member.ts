/** Reads one member of a zip archive from its start, and checks it at its end. */

import type { Steps } from '@strided/layout/internal';
import { messageOf, newBytes } from '@strided/layout/internal';
import { malformed } from '../errors.js';
import { pause } from '../pause.js';
import type { ByteSource } from '../source.js';
import { type Reader, readerFrom } from '../stored.js';
import { newChecksum } from './checksum.js';
import type { Entry } from './directory.js';
import { newInflater } from './inflater.js';
import { STORED } from './records.js';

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
    close: () => inflater.close(),
  };
}

/** `position` is where the member's bytes start. The first `skipped` of them are not given. */
export function memberReader(
  source: ByteSource,
  entry: Entry,
  position: number,
  label: string,
  skipped = 0,
): Required<Reader> {
  const packed = readerFrom(source, position);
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
  function* skipTo(end: number): Steps<void> {
    if (done >= end) return;
    const scratch = newBytes(Math.min(end - done, CHECKED_BYTES));
    while (done < end) {
      yield* read(scratch.subarray(0, end - done));
      if (done < end) yield* pause();
    }
  }
  return {
    *read(target) {
      yield* skipTo(skipped);
      yield* read(target);
    },
    *finish() {
      yield* skipTo(entry.size);
      if (checksum.end() !== entry.crc)
        throw malformed(label, 'at its end', 'it is damaged, as its CRC-32 is wrong');
    },
    close: () => plain.close?.(),
  };
}
