/** Reads one member of a zip archive from its start, and checks it at its end. */

import type { Steps } from '@strided/layout/internal';
import { messageOf, newBytes } from '@strided/layout/internal';
import { malformed } from '../errors.js';
import { fflate } from '../libraries.js';
import { pause } from '../pause.js';
import type { ByteSource } from '../source.js';
import { type Reader, readerFrom } from '../stored.js';
import { newChecksum } from './checksum.js';
import type { Entry } from './directory.js';

/** The method of a member that is not compressed. */
export const STORED = 0;
/** The method of one that is. */
export const DEFLATED = 8;

/** What is inflated at a time, after a first small piece for the header. It can grow a thousandfold. */
const FIRST_PACKED = 2 ** 9;
const MOST_PACKED = 2 ** 15;

/** What is summed between two turns of the event loop. */
const CHECKED_BYTES = 2 ** 22;

function inflating(packed: Reader, { packedSize, size }: Entry, label: string): Reader {
  const ready: Uint8Array[] = [];
  const inflater = new (fflate().Inflate)((bytes) => ready.push(bytes));
  let left = packedSize;
  function* inflateMore(): Steps<void> {
    if (left === 0)
      throw malformed(
        label,
        'at its end',
        `it inflates to fewer than the ${size} bytes that it claims`,
      );
    const bytes = newBytes(Math.min(left, left === packedSize ? FIRST_PACKED : MOST_PACKED));
    yield* packed.read(bytes);
    try {
      inflater.push(bytes, left === bytes.length);
    } catch (error) {
      throw malformed(
        label,
        `after byte ${packedSize - left} of its compressed data`,
        `it is damaged (${messageOf(error)})`,
      );
    }
    left -= bytes.length;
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
        if (part.length > MOST_PACKED) yield* pause();
      }
    },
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
  };
}
