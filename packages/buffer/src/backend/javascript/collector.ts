/** Without the addon the only holders are open files, and only finalizers tell when one is dropped. */

import type { Collector } from '../contract.js';

let dropped: FinalizationRegistry<() => void> | undefined;

/** See {@link Collector}. */
export const collector: Collector = {
  watchedWith: () => [],
  watchOther(holder, number, release) {
    dropped ??= new FinalizationRegistry((close) => close());
    dropped.register(holder, release.bind(undefined, [number]));
  },
  sweep() {},
  heldWeight: () => 0,
  reportWeight() {},
  mallocBytes: () => 0,
};
