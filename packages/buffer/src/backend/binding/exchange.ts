/** The addon's ways into and out of native memory. */

import type { AliasRef, Exchange } from '../contract.js';
import { addon, scratch } from './addon.js';
import * as Slot from './generated/scratch.js';
import { handleOf, readImported, referenceOf, writeTensor } from './operands.js';

function detach(buffer: ArrayBuffer): boolean {
  if (buffer.byteLength === 0) return false;
  try {
    // On a buffer marked untransferable, Node 24 aborts in N-API's detach but throws in this one.
    if (typeof buffer.transfer !== 'function') return addon.detach(buffer);
    ArrayBuffer.prototype.transfer.call(buffer, 0);
    return true;
  } catch {
    return false;
  }
}

/** See {@link Exchange}. */
export const exchange: Exchange = {
  exportCapsule(tensor, isMovable, { versioned, copy, device, stream }) {
    writeTensor(tensor, isMovable);
    scratch[Slot.VERSIONED] = Number(versioned);
    scratch[Slot.COPY] = copy === undefined ? -1 : Number(copy);
    scratch[Slot.DEVICE_TYPE] = device?.[0] ?? 0;
    scratch[Slot.DEVICE_ID] = device?.[1] ?? 0;
    return addon.exportCapsule(tensor.storage.array, stream) as object;
  },
  importCapsule: (capsule) => readImported(addon.importCapsule(capsule)),
  importDeposited: (locate) => readImported(addon.importDeposited(locate)),
  capsuleFromDeposited: () => addon.capsuleFromDeposited() as object,
  isCapsule: (value) => addon.isCapsule(value),
  capsuleFromPointer: (address, versioned) =>
    addon.capsuleFromPointer(address, versioned) as object,
  capsuleToPointer: (capsule) => addon.capsuleToPointer(capsule),
  closeCapsule: (capsule) => addon.closeCapsule(capsule),

  lend(tensor, isMovable) {
    writeTensor(tensor, isMovable);
    return addon.lend(tensor.storage.array);
  },
  endLoan: (loan) => addon.endLoan(loan),
  bridgeTable: () => addon.bridgeTable(),

  createAlias(reference, offset, size, isForUser) {
    const buffer = addon.createAlias(handleOf(reference), offset, size, isForUser);
    return buffer && { buffer, alias: scratch[Slot.ALIAS] as unknown as AliasRef };
  },
  retainAlias(alias) {
    const handle = addon.retainAlias(alias as unknown as number);
    return handle === null ? null : referenceOf(handle);
  },
  endAlias(alias, buffer) {
    if (detach(buffer)) addon.endAlias(alias as unknown as number);
  },

  share: (reference) => addon.share(handleOf(reference)),
  claimShared(token) {
    const reference = referenceOf(addon.claimShared(token));
    return { reference, size: scratch[Slot.SIZE] };
  },
};
