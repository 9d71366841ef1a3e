/**
 * Reads the directory of a zip archive. The zip libraries that work synchronously need a whole archive
 * in memory, where one member of a large file is wanted here.
 */

import { cutShort, malformed, pastLimit, quoted } from '../errors.js';
import { checkDirectory, MOST_TENSORS } from '../limits.js';
import { type ByteSource, bytesAt, dataOf } from '../source.js';
import { utf8 } from '../text.js';
import { ELSEWHERE, END, END_64, ENTRY, LOCAL_HEADER, LOCATOR_64 } from './records.js';

const END_SIZE = 22;
const LOCATOR_SIZE = 20;
const ENTRY_SIZE = 46;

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

function findDirectory(source: ByteSource): {
  count: number;
  length: number;
  position: number;
  end: number;
} {
  const { label, size } = source;
  const from = Math.max(size - END_SIZE - 0xffff - LOCATOR_SIZE, 0);
  const tail = dataOf(bytesAt(source, from, size - from, 'its end'));
  const isEnd = (at: number): boolean =>
    tail.getUint32(at, true) === END &&
    at + END_SIZE + tail.getUint16(at + 20, true) <= tail.byteLength;
  let at = tail.byteLength - END_SIZE;
  while (at >= 0 && !isEnd(at)) at--;
  if (at < 0) {
    throw malformed(
      label,
      `at byte ${size}`,
      'it is cut short, as a zip archive ends with a directory; download or copy it again',
    );
  }
  if (at < LOCATOR_SIZE || tail.getUint32(at - LOCATOR_SIZE, true) !== LOCATOR_64) {
    return {
      count: tail.getUint16(at + 10, true),
      length: tail.getUint32(at + 12, true),
      position: tail.getUint32(at + 16, true),
      end: from + at,
    };
  }
  const end = uint64(tail, at - 12);
  const record = dataOf(bytesAt(source, end, 56, 'its zip64 record'));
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

/** Every member, in order. */
export function readDirectory(source: ByteSource): Entry[] {
  const { label } = source;
  const { count, length, position, end } = findDirectory(source);
  if (position + length > end)
    throw malformed(
      label,
      `at byte ${end}`,
      `its directory, of ${length} bytes from byte ${position}, is outside it`,
    );
  if (count > MOST_TENSORS) throw pastLimit(label, `at byte ${end}`, `${MOST_TENSORS} members`);
  checkDirectory(source, position, length, 'in its directory', HEAP_PER_BYTE);
  const bytes = bytesAt(source, position, length, 'its directory');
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

/** Where a member's bytes start. All of them lie within the source. */
export function positionOf(
  source: ByteSource,
  { name, headerPosition, packedSize }: Entry,
): number {
  const what = `member ${quoted(name)}`;
  const header = dataOf(bytesAt(source, headerPosition, 30, `the header of ${what}`));
  const nameLength = header.getUint16(26, true);
  const ownName = (): string => utf8(bytesAt(source, headerPosition + 30, nameLength, what));
  if (header.getUint32(0, true) !== LOCAL_HEADER || ownName() !== name) {
    throw malformed(source.label, `at byte ${headerPosition}`, `expected the header of ${what}`);
  }
  const position = headerPosition + 30 + nameLength + header.getUint16(28, true);
  if (position + packedSize > source.size)
    throw cutShort(source.label, source.size, what, position + packedSize);
  return position;
}
