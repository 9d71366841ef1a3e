/** File descriptors, which are closed at the latest when they are collected. */

import { backend } from '../backend/index.js';
import { addWeight, unwatch, watch } from './collector.js';
import { DESCRIPTOR } from './generated/weight.js';
import type { Holder } from './holders.js';

/** By a number that is never used again, as the system's own are. */
const closers = new Map<number, () => void>();
let lastNumber = 0;

function closeAll(numbers: number[]): void {
  for (const number of numbers) {
    const close = closers.get(number);
    closers.delete(number);
    close?.();
  }
}

/** An open file. Keep this object for as long as the file is in use. */
export class Descriptor implements Holder {
  readonly weight: number = DESCRIPTOR;
  waitingAt = -1;
  readonly #number = ++lastNumber;

  /** Takes over `value`, which `close` is called on once. */
  constructor(value: number, close: (value: number) => void) {
    if (this.#number === 1) addWeight(() => closers.size * DESCRIPTOR);
    closers.set(this.#number, close.bind(undefined, value));
    watch(this);
  }

  register(): boolean {
    backend().collector.watchOther(this, this.#number, closeAll);
    return false;
  }

  /** Closing twice does nothing. */
  close(): void {
    unwatch(this);
    closeAll([this.#number]);
  }
}
