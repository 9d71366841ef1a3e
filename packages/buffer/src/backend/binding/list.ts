/** The list of numbers and arrays that `crates/napi/src/reader.rs` reads. */

import { newBytes } from '@strided/layout/internal';
import type { CopySettings, Encoder, Operand, ScalarType } from '../contract.js';
import { lengthOfSettings, writeScalarType, writeSettings } from './copy-settings.js';
import { handleOf, lengthOfOperand, writeOperandAt } from './operands.js';

const [FEWEST_REUSED, MOST_REUSED] = [2 ** 8, 2 ** 16];

let reused: Float64Array | undefined;

/** At least `length` numbers, which are valid until the next call. */
export function numbersFor(length: number): Float64Array {
  if (reused !== undefined && length <= reused.length) return reused;
  const numbers = new Float64Array(newBytes(8 * Math.max(length, FEWEST_REUSED)).buffer);
  if (length <= MOST_REUSED) reused = numbers;
  return numbers;
}

let lastWords: [numbers: Float64Array, words: Int32Array] | undefined;

/** Its numbers are valid until the next list is made. */
export class List implements Encoder {
  numbers = numbersFor(0);
  /** The typed arrays of the operands that have no handle. */
  readonly arrays: object[] = [];
  #length = 0;

  /** Adds `count` slots, and gives the first. It may replace `numbers`. */
  #claim(count: number): number {
    const at = this.#length;
    this.#length += count;
    if (this.#length > this.numbers.length) {
      const written = this.numbers;
      this.numbers = numbersFor(2 * this.#length);
      this.numbers.set(written);
    }
    return at;
  }

  number(value: number): void {
    const at = this.#claim(1);
    this.numbers[at] = value;
  }

  operand(operand: Operand): void {
    const at = this.#claim(lengthOfOperand(operand));
    if (operand.storage.reference === null) this.arrays.push(operand.storage.array as object);
    writeOperandAt(this.numbers, at, operand);
  }

  place({ storage, layout }: Operand): void {
    const at = this.#claim(2);
    if (storage.reference === null) this.arrays.push(storage.array as object);
    this.numbers[at] = storage.reference === null ? 0 : handleOf(storage.reference);
    this.numbers[at + 1] = storage.base + layout.sliceOffsetInBytes;
  }

  scalarType(type: ScalarType): void {
    const at = this.#claim(3);
    writeScalarType(this.numbers, at, type);
  }

  settings(settings: CopySettings): void {
    const at = this.#claim(lengthOfSettings(settings));
    writeSettings(this.numbers, at, settings);
  }

  /** Sixteen bytes as they are. As numbers, the bits of a NaN could change. */
  bytes(bytes: DataView): void {
    const at = this.#claim(2);
    if (lastWords?.[0] !== this.numbers)
      lastWords = [this.numbers, new Int32Array(this.numbers.buffer)];
    for (let word = 0; word < 4; word++)
      lastWords[1][2 * at + word] = bytes.getInt32(4 * word, true);
  }
}
