/**
 * Finds the kernels in a cubin, which is a 64-bit ELF file. The driver is not told a cubin's length, so
 * this also makes sure that it is whole.
 */

import { StridedError } from '@strided/layout/internal';
import type { CompiledParameter, Entries } from './entry.js';

/** `\x7fELF`, and the machine that stands for CUDA. */
const [MAGIC, MACHINE] = [0x464c457f, 190];
const [HEADER_BYTES, SECTION_BYTES, SYMBOL_BYTES] = [64, 64, 24];
const [SYMBOL_TABLE, NO_BITS] = [2, 8];

/** The type of a file that has yet to be linked. */
const RELOCATABLE = 1;

/** The bit of a symbol's `st_other` that marks a kernel. */
const IS_KERNEL = 0x10;

/** The format of an attribute that is followed by a value, and the two that describe a parameter. */
const [WITH_VALUE, PARAMETER, LARGE_PARAMETER] = [4, 0x17, 0x45];

interface Section {
  nameAt: number;
  type: number;
  link: number;
  data: DataView;
}

function malformed(cause: string): StridedError {
  return new StridedError('ERR_FORMAT', `cannot read this cubin: ${cause}`);
}

function partOf({ buffer, byteLength }: Uint8Array, start: bigint, size: number): DataView {
  const end = Number(start) + size;
  if (end > byteLength) throw malformed(`it ends at byte ${byteLength}, short of byte ${end}`);
  return new DataView(buffer, Number(start), size);
}

function textAt({ data }: Section, at: number): string {
  const bytes = new Uint8Array(data.buffer, data.byteOffset, data.byteLength).subarray(at);
  return new TextDecoder().decode(bytes.subarray(0, bytes.indexOf(0)));
}

function sectionsOf(cubin: Uint8Array, header: DataView): Section[] {
  const table = (startAt: number, countAt: number, size: number): DataView =>
    partOf(cubin, header.getBigUint64(startAt, true), header.getUint16(countAt, true) * size);
  table(32, 56, header.getUint16(54, true));
  const sections = table(40, 60, SECTION_BYTES);
  return Array.from({ length: sections.byteLength / SECTION_BYTES }, (_, index) => {
    const at = index * SECTION_BYTES;
    const [type, size] = [sections.getUint32(at + 4, true), sections.getBigUint64(at + 32, true)];
    const data = partOf(
      cubin,
      sections.getBigUint64(at + 24, true),
      type === NO_BITS ? 0 : Number(size),
    );
    return {
      nameAt: sections.getUint32(at, true),
      type,
      link: sections.getUint32(at + 40, true),
      data,
    };
  });
}

/** Reads the attributes in a kernel's `.nv.info` section. */
function parametersIn({ data }: Section): CompiledParameter[] {
  const parameters: CompiledParameter[] = [];
  for (let at = 0; at < data.byteLength; ) {
    const [format, attribute] = [data.getUint8(at), data.getUint8(at + 1)];
    if (attribute === PARAMETER || attribute === LARGE_PARAMETER) {
      const size =
        attribute === PARAMETER
          ? data.getUint32(at + 12, true) >>> 18
          : data.getUint16(at + 12, true);
      parameters[data.getUint16(at + 8, true)] = { size };
    }
    at += 4 + (format === WITH_VALUE ? data.getUint16(at + 2, true) : 0);
  }
  return Array.from(parameters, (parameter) => parameter ?? { size: 0 });
}

function readEntries(cubin: Uint8Array, header: DataView): Entries {
  const sections = sectionsOf(cubin, header);
  const names = sections[header.getUint16(62, true)];
  const byName = new Map(sections.map((section) => [textAt(names, section.nameAt), section]));
  const symbols = sections.find(({ type }) => type === SYMBOL_TABLE) as Section;
  const entries = new Map<string, CompiledParameter[]>();
  for (let at = 0; at < symbols.data.byteLength; at += SYMBOL_BYTES) {
    if ((symbols.data.getUint8(at + 5) & IS_KERNEL) === 0) continue;
    const symbol = textAt(sections[symbols.link], symbols.data.getUint32(at, true));
    entries.set(symbol, parametersIn(byName.get(`.nv.info.${symbol}`) as Section));
  }
  return entries;
}

/** `cubin` is the whole of its buffer. Throws `ERR_FORMAT` for any other bytes. */
export function entriesOfCubin(cubin: Uint8Array): Entries {
  const header = partOf(cubin, 0n, HEADER_BYTES);
  if (header.getUint32(0, true) !== MAGIC || header.getUint16(18, true) !== MACHINE) {
    throw malformed('it is no ELF file for CUDA; make one with `nvcc --cubin`, or use fromPtx()');
  }
  if (header.getUint16(16, true) === RELOCATABLE) {
    throw malformed(
      'it is relocatable code, as -rdc=true makes; compile it without that, or link it with `nvcc --device-link --cubin`',
    );
  }
  try {
    return readEntries(cubin, header);
  } catch (error) {
    // A table that is missing or too short shows as a `TypeError` or a `RangeError`.
    throw error instanceof StridedError ? error : malformed('its tables are damaged');
  }
}
