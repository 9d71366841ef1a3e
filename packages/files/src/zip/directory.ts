/**
 * Reads the directory of a zip archive. The zip libraries that work synchronously need a whole archive
 * in memory, where one member of a large file is wanted here.
 */

import type { Steps } from '@strided/layout/internal';
import { malformed, pastLimit } from '../errors.js';
import { bytesAt, dataOf, type Input, isRemote, keeping } from '../input.js';
import { checkDirectory, MOST_TENSORS } from '../limits.js';
import { utf8 } from '../text.js';
import { ELSEWHERE, END, END_64, ENTRY, LOCATOR_64 } from './records.js';

const END_SIZE = 22;
const LOCATOR_SIZE = 20;
const ENTRY_SIZE = 46;
const LONGEST_TAIL = LOCATOR_SIZE + END_SIZE + 0xffff;

/** A checkpoint's directory is about this share of its pickle, and a server is asked for that at once. */
const TAIL_SHARE = 0.4;

/** The most heap that a byte of directory can come to, with the shortest names. */
const HEAP_PER_BYTE = 8;

/** One member, as the directory has it. */
export interface Entry {
  name: string;
  isEncrypted: boolean;
  method: number;
  crc: number;
  size: number;
  packedSize: number;
  headerPosition: number;
}

/** One past 2^53 is inexact, and fails every check against a size. */
function uint64(data: DataView, at: number): number {
  return Number(data.getBigUint64(at, true));
}

/** The end of an archive, and where its last record is in that. */
interface Tail {
  /** The same input, with the tail kept. */
  source: Input;
  from: number;
  tail: DataView;
  at: number;
}

/** Looks in the last `length` bytes, and then as far back as the longest comment could put it. */
function* findEnd(given: Input, length: number): Steps<Tail> {
  const { label, size } = given;
  const from = Math.max(size - length, 0);
  const source = yield* keeping(given, from, length);
  const tail = dataOf(yield* bytesAt(source, from, size - from, 'its end'));
  const isEnd = (at: number): boolean =>
    tail.getUint32(at, true) === END &&
    at + END_SIZE + tail.getUint16(at + 20, true) <= tail.byteLength;
  let at = tail.byteLength - END_SIZE;
  while (at >= 0 && !isEnd(at)) at--;
  if (at >= (from === 0 ? 0 : LOCATOR_SIZE)) return { source, from, tail, at };
  if (length < LONGEST_TAIL) return yield* findEnd(source, LONGEST_TAIL);
  throw malformed(
    label,
    `at byte ${size}`,
    'it is cut short, as a zip archive ends with a directory; download or copy it again',
  );
}

function* findDirectory({ source, from, tail, at }: Tail): Steps<{
  count: number;
  length: number;
  position: number;
  end: number;
}> {
  const { label } = source;
  if (at < LOCATOR_SIZE || tail.getUint32(at - LOCATOR_SIZE, true) !== LOCATOR_64) {
    return {
      count: tail.getUint16(at + 10, true),
      length: tail.getUint32(at + 12, true),
      position: tail.getUint32(at + 16, true),
      end: from + at,
    };
  }
  const end = uint64(tail, at - 12);
  const record = dataOf(yield* bytesAt(source, end, 56, 'its zip64 record'));
  if (record.getUint32(0, true) !== END_64)
    throw malformed(label, `at byte ${end}`, 'expected the zip64 record');
  return {
    count: uint64(record, 32),
    length: uint64(record, 40),
    position: uint64(record, 48),
    end,
  };
}

/** Replaces those of an entry's sizes that did not fit 32 bits. */
function widen(entry: Entry, extra: DataView): void {
  let at = 0;
  while (at + 4 <= extra.byteLength && extra.getUint16(at, true) !== 1)
    at += 4 + extra.getUint16(at + 2, true);
  at += 4;
  for (const key of ['size', 'packedSize', 'headerPosition'] as const) {
    if (entry[key] !== ELSEWHERE || at + 8 > extra.byteLength) continue;
    entry[key] = uint64(extra, at);
    at += 8;
  }
}

function* readEntries(given: Input): Steps<Entry[]> {
  const guess = Math.ceil(given.ahead * TAIL_SHARE) + LOCATOR_SIZE + END_SIZE;
  const tail = yield* findEnd(given, isRemote(given) ? guess : LONGEST_TAIL);
  const [{ source }, { label }] = [tail, given];
  const { count, length, position, end } = yield* findDirectory(tail);
  if (position + length > end)
    throw malformed(
      label,
      `at byte ${end}`,
      `its directory, of ${length} bytes from byte ${position}, is outside it`,
    );
  if (count > MOST_TENSORS) throw pastLimit(label, `at byte ${end}`, `${MOST_TENSORS} members`);
  checkDirectory(source, position, length, 'in its directory', HEAP_PER_BYTE);
  const bytes = yield* bytesAt(source, position, length, 'its directory');
  const data = dataOf(bytes);
  const entries: Entry[] = [];
  for (let at = 0; at < length; ) {
    const damaged = (): Error =>
      malformed(
        label,
        `at byte ${position + at}`,
        `entry ${entries.length} of its directory is damaged`,
      );
    if (
      at + ENTRY_SIZE > length ||
      data.getUint32(at, true) !== ENTRY ||
      entries.length === MOST_TENSORS
    )
      throw damaged();
    const nameEnd = at + ENTRY_SIZE + data.getUint16(at + 28, true);
    const extraEnd = nameEnd + data.getUint16(at + 30, true);
    if (extraEnd > length) throw damaged();
    const entry: Entry = {
      name: utf8(bytes.subarray(at + ENTRY_SIZE, nameEnd)),
      isEncrypted: (data.getUint16(at + 8, true) & 1) === 1,
      method: data.getUint16(at + 10, true),
      crc: data.getUint32(at + 16, true),
      packedSize: data.getUint32(at + 20, true),
      size: data.getUint32(at + 24, true),
      headerPosition: data.getUint32(at + 42, true),
    };
    if (extraEnd > nameEnd) widen(entry, dataOf(bytes.subarray(nameEnd, extraEnd)));
    entries.push(entry);
    at = extraEnd + data.getUint16(at + 32, true);
  }
  // Writers that know nothing of zip64 let the count wrap round.
  if (entries.length % 2 ** 16 !== count % 2 ** 16 && count !== 0xffff) {
    throw malformed(
      label,
      `at byte ${end}`,
      `it claims ${count} members, but its directory has ${entries.length}`,
    );
  }
  return entries;
}

const directories = /* @__PURE__ */ new WeakMap<Input, Entry[]>();

/** Every member, in order. It is read once, though several formats look at it. */
export function* readDirectory(source: Input): Steps<Entry[]> {
  const entries = directories.get(source) ?? (yield* readEntries(source));
  directories.set(source, entries);
  return entries;
}

/** Whether a file that starts so is a zip archive. */
export function isZip(start: string): boolean {
  return start.startsWith('PK\x03\x04') || start.startsWith('PK\x05\x06');
}
