/**
 * The records of a zip archive, as NumPy writes them. The zip libraries that stream put a member's
 * sizes after its data, where a reader that walks the members does not look.
 */

import { newBytes } from '@strided/layout/internal';
import { dataOf } from '../input.js';

/** The signatures of the records. */
export const LOCAL_HEADER = 0x04034b50;
export const ENTRY = 0x02014b50;
export const END_64 = 0x06064b50;
export const LOCATOR_64 = 0x07064b50;
export const END = 0x06054b50;

/** In a 32-bit field: the value is in a zip64 field. */
export const ELSEWHERE = 0xffffffff;

/** The method of a member that is not compressed. */
export const STORED = 0;
/** The method of one that is. */
export const DEFLATED = 8;

const ZIP64_FIELD = 1;
/** The extra field that zip's specification reserves for aligning a member. */
const PADDING_FIELD = 0xa11e;

const [VERSION, VERSION_64] = [20, 45];
const UTF8_FLAG = 0x800;
/** The first of January 1980, so that the same arrays give the same bytes. */
const DOS_TIME = 0x00210000;

/** What the records say of a member. */
export interface Member {
  name: Uint8Array;
  method: number;
  crc: number;
  size: number;
  packedSize: number;
  headerPosition: number;
}

type Field = [bytes: 2 | 4 | 8, value: number] | Uint8Array;

function pack(...fields: Field[]): Uint8Array {
  const lengthOf = (field: Field): number => (Array.isArray(field) ? field[0] : field.length);
  const bytes = newBytes(fields.reduce((sum, field) => sum + lengthOf(field), 0));
  const data = dataOf(bytes);
  let at = 0;
  for (const field of fields) {
    if (!Array.isArray(field)) bytes.set(field, at);
    else if (field[0] === 2) data.setUint16(at, field[1], true);
    else if (field[0] === 4) data.setUint32(at, field[1], true);
    else data.setBigUint64(at, BigInt(field[1]), true);
    at += lengthOf(field);
  }
  return bytes;
}

function zip64Field(values: number[]): Uint8Array {
  const fields = values.map((value): Field => [8, value]);
  return values.length === 0 ? pack() : pack([2, ZIP64_FIELD], [2, 8 * values.length], ...fields);
}

/** It is decided before the data is deflated, which can make it a little larger. */
function hasWideSizes({ method, size }: Member): boolean {
  return (method === STORED ? size : size * 1.05) >= ELSEWHERE;
}

/** The fields that a member's header shares with its entry in the directory. */
function sharedFields(member: Member, extra: Uint8Array): Field[] {
  const { name, method, crc, size, packedSize, headerPosition } = member;
  const isWide = hasWideSizes(member);
  return [
    [2, isWide || headerPosition >= ELSEWHERE ? VERSION_64 : VERSION],
    [2, name.some((byte) => byte > 0x7f) ? UTF8_FLAG : 0],
    [2, method],
    [4, DOS_TIME],
    [4, crc],
    [4, isWide ? ELSEWHERE : packedSize],
    [4, isWide ? ELSEWHERE : size],
    [2, name.length],
    [2, extra.length],
  ];
}

/** What precedes a member's data. A stored one is padded to `alignment`, for those who map the archive. */
export function localHeader(member: Member, alignment: number): Uint8Array {
  let extra = zip64Field(hasWideSizes(member) ? [member.size, member.packedSize] : []);
  if (member.method === STORED) {
    const end = member.headerPosition + 30 + member.name.length + extra.length + 6;
    const padding = newBytes((alignment - (end % alignment)) % alignment);
    extra = pack(extra, [2, PADDING_FIELD], [2, 2 + padding.length], [2, alignment], padding);
  }
  return pack([4, LOCAL_HEADER], ...sharedFields(member, extra), member.name, extra);
}

/** A member's entry in the directory. */
export function directoryEntry(member: Member): Uint8Array {
  const { name, size, packedSize, headerPosition } = member;
  const extra = zip64Field([
    ...(hasWideSizes(member) ? [size, packedSize] : []),
    ...(headerPosition >= ELSEWHERE ? [headerPosition] : []),
  ]);
  const commentDiskAndAttributes = newBytes(10);
  return pack(
    [4, ENTRY],
    [2, VERSION_64],
    ...sharedFields(member, extra),
    commentDiskAndAttributes,
    [4, Math.min(headerPosition, ELSEWHERE)],
    name,
    extra,
  );
}

/** What follows a directory of `count` entries, which takes `length` bytes from `position`. */
export function endRecords(count: number, position: number, length: number): Uint8Array {
  const shortCount: Field = [2, Math.min(count, 0xffff)];
  const start: Field = [4, Math.min(position, ELSEWHERE)];
  const end = pack([4, END], [4, 0], shortCount, shortCount, [4, length], start, [2, 0]);
  if (count < 0xffff && position < ELSEWHERE) return end;
  const record = pack([4, END_64], [8, 44], [2, VERSION_64], [2, VERSION_64], [8, 0]);
  const locator = pack([4, LOCATOR_64], [4, 0], [8, position + length], [4, 1]);
  return pack(record, [8, count], [8, count], [8, length], [8, position], locator, end);
}
