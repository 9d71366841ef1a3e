/** The memory that the kernels work in, without the addon. */

import {
  compileModule,
  linkModule,
  Memory,
  type Side,
  WASM_PAGE,
} from '@strided/buffer/internal/backend';
import { newBytes } from '@strided/layout/internal';
import { MODULE } from './generated/module.js';
import { type Kernels, loopsOver } from './loops.js';

/** Nearly all work fits a workspace of this size, which a thread keeps. */
const KEPT_BYTES = 3 * 2 ** 20;

/** A kernel may touch a vector past the end of an area. */
const SPARE = 64;

/** `null` if the engine lacks WebAssembly or its SIMD, or the page forbids it. It is tried once. */
let compiled: object | null | undefined;

function kernelsOver(size: number): [kernels: Kernels, buffer: ArrayBuffer] {
  if (compiled !== null) {
    try {
      compiled ??= compileModule(MODULE);
      const { exports, buffer } = linkModule(compiled, size);
      return [exports as Kernels, buffer];
    } catch {
      compiled ??= null;
    }
  }
  const { buffer } = newBytes(size);
  return [loopsOver(buffer), buffer];
}

/** Kernels, and their memory. */
export class Workspace {
  readonly kernels: Kernels;
  readonly bytes: Uint8Array;
  readonly int16: Int16Array;
  readonly int32: Int32Array;
  readonly #memory: Memory;

  constructor(size: number) {
    const [kernels, buffer] = kernelsOver(size);
    this.kernels = kernels;
    this.bytes = new Uint8Array(buffer);
    this.int16 = new Int16Array(buffer);
    this.int32 = new Int32Array(buffer);
    this.#memory = new Memory(this.bytes);
  }

  /** Rows of dense pixels, as one side of a copy. */
  rowsAt(offset: number, shape: readonly number[], pitch: number): Side {
    return { memory: this.#memory, offset, shape, strides: [pitch, shape[2], 1], itemsize: 1 };
  }
}

let kept: Workspace | undefined;

/** Lays out a workspace, for use until the work next yields. */
export class Areas {
  #end = WASM_PAGE;

  /** Gives where an area of `size` bytes starts. */
  add(size: number): number {
    const start = this.#end;
    this.#end += Math.ceil(size / SPARE + 1) * SPARE;
    return start;
  }

  /** One with room for all the areas. */
  workspace(): Workspace {
    if (this.#end > KEPT_BYTES) return new Workspace(this.#end);
    kept ??= new Workspace(KEPT_BYTES);
    return kept;
  }
}
