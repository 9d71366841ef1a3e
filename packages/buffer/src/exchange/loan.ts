import type { StridedLayout } from '@strided/layout';
import { backend } from '../backend/index.js';
import { forbidTransfer, isMovable } from '../memory/index.js';
import { duplicateRegion, type Region } from '../transfer/index.js';
import { dlpackDeviceOf } from './dlpack/device.js';

/** A tensor lent to another addon, which uses it through the C table of `crates/core/src/bridge.rs`. */
export interface Loan {
  /** The number by which it is claimed. It holds its own reference. */
  loan: number;
  /** The address of element zero. */
  address: bigint;
  layout: StridedLayout;
  readonly: boolean;
  device: [type: number, id: number];
}

/** Lends a region, or a copy of it if its memory can shrink or move. */
export function lendRegion(given: Region): Loan {
  const region = isMovable(given.storage) ? duplicateRegion(given) : given;
  const { storage, layout } = region;
  try {
    const address = storage.address + BigInt(layout.sliceOffsetInBytes);
    const device = dlpackDeviceOf(storage);
    const loan = backend().exchange.lend({ ...region, readonly: given.readonly });
    forbidTransfer(storage);
    return { loan, address, layout, readonly: given.readonly, device };
  } finally {
    if (region !== given) storage.close();
  }
}
