import type { StridedLayout } from '@strided/layout';
import { backend } from '../backend/index.js';
import { forbidTransfer, isMovable } from '../memory/index.js';
import { duplicateRegion, type Region } from '../transfer/index.js';

/** A tensor lent to another addon, which uses it through the C table of `crates/core/src/bridge.rs`. */
export interface Loan {
  /** The number by which it is claimed. It holds its own reference. */
  loan: number;
  layout: StridedLayout;
}

/** Lends a region, or a copy of it if its memory can shrink or move. */
export function lendRegion(given: Region): Loan {
  const region = isMovable(given.storage) ? duplicateRegion(given) : given;
  const { storage, layout } = region;
  try {
    const lent = region === given ? given : { ...region, readonly: given.readonly };
    const loan = backend().exchange.lend(lent);
    forbidTransfer(storage);
    return { loan, layout };
  } finally {
    if (region !== given) storage.close();
  }
}
