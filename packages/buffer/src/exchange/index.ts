/** Exchange: the ways into and out of a storage. */

export { EXPORTED_STORAGE } from './addresses.js';
export { type Alias, aliasOf, borrowAlias } from './alias.js';
export { DLDeviceType, dlpackDeviceOf } from './dlpack/device.js';
export { DLPACK_OPTIONS, exportCapsule } from './dlpack/export.js';
export { importCapsule, importDeposited } from './dlpack/import.js';
export type { Capsule, DLPackOptions, DLPackProducer } from './dlpack/types.js';
export { hostDataOf } from './host-data.js';
export { type Bytes, isBytes, storageOfArray, storageOfBytes } from './js-memory.js';
export { lendRegion } from './loan.js';
export { holdOffered, OFFER, type Offer, offerOf } from './other-copies.js';
export { claimStorage, isForThreads, type SharedMemory, shareStorage } from './workers.js';
