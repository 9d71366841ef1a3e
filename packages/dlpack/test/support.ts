import { memoryStats } from '@strided/buffer';
import { afterEach, expect } from 'vitest';
import { testAddon } from '../../../test/support/c-addon.mjs';

/** An independent producer and consumer, written in C. */
export const c = testAddon();

export const FLOAT64 = [2, 64, 1];

/** 0, 1, 2 and so on. */
export const ramp = (length) => Float64Array.from({ length }, (_, index) => index);

/** A producer that records the options of each `__dlpack__` call in `calls`. */
export function producerOf(answer, device = [1, 0]) {
  const calls = [];
  return {
    calls,
    __dlpack_device__: () => device,
    __dlpack__(options) {
      calls.push(options);
      return answer(options);
    },
  };
}

/** Makes every test of a file end with each deleter called exactly once, and no collector's help. */
export function withoutLeaks() {
  afterEach(() => {
    expect({ live: c.live(), ...memoryStats() }).toEqual({ live: 0, allocations: 0, bytes: 0 });
  });
}
