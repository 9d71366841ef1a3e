import type { StridedLayout } from '@strided/layout';
import { addon } from './addon.js';
import { dlpackDeviceOf, writeTensor } from './export.js';
import { canPin, pin } from './pinning.js';
import { regionOf } from './region.js';
import { duplicateRegion } from './resource.js';
import type { Tensor } from './types.js';

/** A tensor lent to another addon, which uses it through the C table of `crates/core/src/bridge.rs`. */
export interface Loan {
  /** The table's opaque tensor. It holds its own reference until the table's `release`. */
  loan: bigint;
  /** The address of element zero. */
  address: bigint;
  layout: StridedLayout;
  readonly: boolean;
  device: [type: number, id: number];
}

/** Lends a tensor, or a copy of it if its memory can shrink or move. */
export function lendTensor(tensor: Tensor): Loan {
  const native = addon();
  const given = regionOf(tensor);
  const region = canPin(given.storage) ? given : duplicateRegion(given);
  const { storage, layout } = region;
  try {
    const address = storage.address + BigInt(layout.sliceOffsetInBytes);
    const device = dlpackDeviceOf(storage);
    writeTensor({ ...region, readonly: given.readonly });
    const loan = native.lend(storage.array);
    pin(storage);
    return { loan, address, layout, readonly: given.readonly, device };
  } finally {
    if (region !== given) storage.close();
  }
}
