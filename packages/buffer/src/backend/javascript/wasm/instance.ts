/** Compiles the kernels on first need, and lays out their memory. */

import { Memory } from '../memory.js';
import { compileModule, linkModule, WASM_PAGE } from './compile.js';
import { type KernelName, MODULE } from './generated/module.js';

/** The most bytes of a tile, in any of its types. */
export const TILE_BYTES = 2 ** 18;

/** The most scales, or biases, of a tile. */
export const MOST_TERMS = 2 ** 11;

/** Kernels may touch 256 bytes around an area. More than that keeps areas out of step in the cache. */
const SPARE = 1344;

/** Where each area starts, after the module's own page. */
export const ARGUMENTS = WASM_PAGE;
export const SCALES = ARGUMENTS + SPARE;
export const BIASES = SCALES + 8 * MOST_TERMS + SPARE;
export const FIRST_TILE = BIASES + 8 * MOST_TERMS + SPARE;
export const SECOND_TILE = FIRST_TILE + TILE_BYTES + SPARE;
const END = SECOND_TILE + TILE_BYTES + SPARE;

/** The one of the two tiles' areas that is free, while `tile` is in use. */
export const otherThan = (tile: number): number => FIRST_TILE + SECOND_TILE - tile;

/** `crates/wasm` says what each takes. All begin with a destination and a source. */
export type Kernel = (to: number, from: number, a: number, b: number, c: number) => void;

/** The module, which all copies of a thread share. It holds nothing from one tile to the next. */
export interface Instance {
  readonly kernels: Readonly<Record<KernelName, Kernel>>;
  readonly memory: Memory;
  readonly int32: Int32Array;
  readonly float32: Float32Array;
  readonly float64: Float64Array;
}

function instantiate(): Instance {
  const { exports, buffer } = linkModule(compileModule(MODULE), END);
  const int32 = new Int32Array(buffer);
  const [float32, float64] = [new Float32Array(buffer), new Float64Array(buffer)];
  return {
    kernels: exports as Instance['kernels'],
    memory: new Memory(int32),
    int32,
    float32,
    float64,
  };
}

let made: Instance | null | undefined;

/** Whether the module has been tried, and cannot run here. */
export function isRefused(): boolean {
  return made === null;
}

/** `null` if the engine lacks WebAssembly or its SIMD, or the page forbids it. It is tried once. */
export function instance(): Instance | null {
  if (made === undefined) {
    try {
      made = instantiate();
    } catch {
      made = null;
    }
  }
  return made;
}
