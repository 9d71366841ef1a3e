import type { StridedLayout } from '@strided/layout';
import { backend } from '../backend/index.js';
import { prepareToHold, retrying } from '../memory/index.js';
import type { Region } from '../transfer/index.js';

/** A tensor lent to another addon, which uses it through the C table of `crates/core/src/bridge.rs`. */
export interface Loan {
  /** The number by which it is claimed. It holds its own reference. */
  loan: number;
  layout: StridedLayout;
}

/** Lends a region, or a dense, read-only copy of it if its memory cannot be held. */
export function lendRegion(region: Region): Loan {
  const { storage, layout } = region;
  const { exchange } = backend();
  storage.noteHolder();
  if (prepareToHold(storage, 'export')) return { loan: exchange.lend(region, false), layout };
  return { loan: retrying(() => exchange.lend(region, true)), layout: layout.toDense('C') };
}
