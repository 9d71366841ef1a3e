/**
 * Unpacks GGUF's blocks where there is no addon. `crates/copy/src/dequantise` gives the same bits.
 *
 * A value is a small integer times its group's scale, plus an offset. Every product fits a float32
 * exactly, or overflows it, so only the sum is rounded.
 */

import { decodeMinifloat, dtype, type Minifloat, realScalarOf } from '@strided/layout/internal';

/** Twice the values of a 4-bit float. */
const FLOATS = [0, 1, 2, 3, 4, 6, 8, 12, 0, -1, -2, -3, -4, -6, -8, -12];

/** The uneven steps of the `IQ4` types. */
const STEPS = [-127, -104, -83, -65, -49, -35, -22, -10, 1, 13, 25, 38, 53, 69, 89, 113];

/** The values in a group. */
const GROUP = 16;

/** Reads the block at {@link start}, and writes its values in order, a group at a time. */
export class Unpacking {
  start = 0;
  readonly #values: DataView;
  #next: number;
  readonly #bytes: Uint8Array;
  readonly #codes = new Int8Array(GROUP);
  readonly #half = realScalarOf(dtype('float16'))?.format as Minifloat;

  constructor(values: DataView, offset: number, bytes: Uint8Array) {
    this.#values = values;
    this.#next = offset;
    this.#bytes = bytes;
  }

  /** `count` bits of one byte, from bit `shift`. */
  bits(at: number, shift = 0, count = 8): number {
    return (this.#bytes[this.start + at] >> shift) & ((1 << count) - 1);
  }

  half(at: number): number {
    return decodeMinifloat(this.#half, this.bits(at) | (this.bits(at + 1) << 8));
  }

  /** Adds those bits of each byte from `at` to the group's codes, as the bits from `place` up. */
  take(at: number, shift: number, count: number, place = 0): this {
    for (let i = 0; i < GROUP; i++) this.#codes[i] |= this.bits(at + i, shift, count) << place;
    return this;
  }

  /** Adds one bit of the two bytes at `at` to each code, as its fifth. */
  takeFifths(at: number): this {
    for (let i = 0; i < GROUP; i++) this.#codes[i] |= this.bits(at + (i >> 3), i & 7, 1) << 4;
    return this;
  }

  lookUp(table: number[]): this {
    for (let i = 0; i < GROUP; i++) this.#codes[i] = table[this.#codes[i]];
    return this;
  }

  /** Ends the group. Adding -0 changes no number, not even -0. */
  put(scale: number, zero = 0, offset = -0): void {
    for (let i = 0; i < GROUP; i++, this.#next += 4) {
      this.#values.setFloat32(this.#next, scale * (this.#codes[i] - zero) + offset, true);
      this.#codes[i] = 0;
    }
  }
}

type Unpack = (block: Unpacking) => void;

/** Unpacks a block by its `count` groups. */
function inGroups(count: number, unpack: (block: Unpacking, group: number) => void): Unpack {
  return (block) => {
    for (let group = 0; group < count; group++) unpack(block, group);
  };
}

/** Takes the 2-bit codes of one of 16 groups, from the 64 bytes at `at`. */
function takePairs(block: Unpacking, at: number, group: number, place = 0): Unpacking {
  return block.take(at + (group >> 3) * 32 + (group & 1) * 16, group & 6, 2, place);
}

/** The scale (`part` 0) or the offset (1) of 32 values of a `Q4_K` or `Q5_K` block. It has six bits. */
function sixBits(block: Unpacking, part: number, index: number): number {
  const low = 4 + 4 * part + (index & 3);
  const code =
    index < 4
      ? block.bits(low, 0, 6)
      : block.bits(8 + index, 4 * part, 4) | (block.bits(low, 6) << 4);
  return block.half(2 * part) * code;
}

/** Ends a group of those types, whose low four bits are in the 128 bytes at `at`. */
function putWithOffset(block: Unpacking, at: number, group: number): void {
  block.take(at + (group >> 2) * 32 + (group & 1) * 16, (group & 2) * 2, 4);
  block.put(sixBits(block, 0, group >> 1), 0, -sixBits(block, 1, group >> 1));
}

function unpackers(): Record<string, Unpack> {
  return {
    Q4_0: inGroups(2, (b, group) => b.take(2, 4 * group, 4).put(b.half(0), 8)),
    Q4_1: inGroups(2, (b, group) => b.take(4, 4 * group, 4).put(b.half(0), 0, b.half(2))),
    Q5_0: inGroups(2, (b, group) =>
      b
        .takeFifths(2 + 2 * group)
        .take(6, 4 * group, 4)
        .put(b.half(0), 16),
    ),
    Q5_1: inGroups(2, (b, group) =>
      b
        .takeFifths(4 + 2 * group)
        .take(8, 4 * group, 4)
        .put(b.half(0), 0, b.half(2)),
    ),
    Q8_0: inGroups(2, (b, group) => b.take(2 + 16 * group, 0, 8).put(b.half(0))),
    Q2_K: inGroups(16, (b, group) => {
      const offset = b.half(82) * b.bits(group, 4);
      takePairs(b, 16, group).put(b.half(80) * b.bits(group, 0, 4), 0, -offset);
    }),
    Q3_K: inGroups(16, (b, group) => {
      const low = b.bits(96 + (group & 7), (group >> 3) * 4, 4);
      const high = b.bits(104 + (group & 3), (group >> 2) * 2, 2);
      takePairs(b, 32, group).take((group & 1) * 16, group >> 1, 1, 2);
      b.put(b.half(108) * ((low | (high << 4)) - 32), 4);
    }),
    Q4_K: inGroups(16, (b, group) => putWithOffset(b, 16, group)),
    Q5_K: inGroups(16, (b, group) =>
      putWithOffset(b.take(16 + (group & 1) * 16, group >> 1, 1, 4), 48, group),
    ),
    Q6_K: inGroups(16, (b, group) => {
      takePairs(b, 128, group, 4).take((group >> 3) * 64 + (group & 3) * 16, group & 4, 4);
      b.put(b.half(208) * ((b.bits(192 + group) << 24) >> 24), 32);
    }),
    IQ4_NL: inGroups(2, (b, group) =>
      b
        .take(2, 4 * group, 4)
        .lookUp(STEPS)
        .put(b.half(0)),
    ),
    IQ4_XS: inGroups(16, (b, group) => {
      const low = b.bits(4 + (group >> 2), (group & 2) * 2, 4);
      const high = b.bits(2 + (group >> 3), group & 6, 2);
      b.take(8 + (group >> 1) * 16, (group & 1) * 4, 4).lookUp(STEPS);
      b.put(b.half(0) * ((low | (high << 4)) - 32));
    }),
    MXFP4: inGroups(2, (b, group) =>
      b
        .take(1, 4 * group, 4)
        .lookUp(FLOATS)
        .put(2 ** (b.bits(0) - 128)),
    ),
  };
}

/** By the name of each type that can be unpacked. */
export const UNPACKERS: Record<string, Unpack> = /* @__PURE__ */ unpackers();
