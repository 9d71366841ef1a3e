/** Scratch memory for the values that pass from one step of a cast to the next. */

import { Memory } from '../memory.js';

/** The values in a chunk. */
export const CHUNK_ITEMS = 2 ** 13;

/** One run of memory, as each type. */
export interface Chunk {
  readonly memory: Memory;
  readonly int8: Int8Array;
  readonly int16: Int16Array;
  readonly int32: Int32Array;
  readonly uint8: Uint8Array;
  readonly clamped: Uint8ClampedArray;
  readonly uint16: Uint16Array;
  readonly uint32: Uint32Array;
  readonly float32: Float32Array;
  readonly float64: Float64Array;
}

function newChunk(): Chunk {
  const float64 = new Float64Array(CHUNK_ITEMS);
  const { buffer } = float64;
  return {
    memory: new Memory(float64),
    int8: new Int8Array(buffer),
    int16: new Int16Array(buffer),
    int32: new Int32Array(buffer),
    uint8: new Uint8Array(buffer),
    clamped: new Uint8ClampedArray(buffer),
    uint16: new Uint16Array(buffer),
    uint32: new Uint32Array(buffer),
    float32: new Float32Array(buffer),
    float64,
  };
}

let made: Chunk[] | undefined;

/** Four chunks, which all casts share. Each holds nothing from one tile to the next. */
export function chunks(): readonly Chunk[] {
  made ??= Array.from({ length: 4 }, newChunk);
  return made;
}

/** The scales and the biases of a chunk: one for each value if `step` is 1, and else the first. */
export interface Terms {
  readonly scales: Float64Array;
  readonly biases: Float64Array;
  readonly step: number;
}

/** Makes one small change to `count` values. */
export type Step = (to: Chunk, from: Chunk, count: number, terms: Terms) => void;
