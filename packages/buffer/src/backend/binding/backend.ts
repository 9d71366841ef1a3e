/** The addon as a back end. It checks every operand against its memory again. */

import type { Allocations, Backend, Files, Space, Streams } from '../contract.js';
import { addon, connect, scratch } from './addon.js';
import { exchange } from './exchange.js';
import { SIZE } from './generated/scratch.js';
import { run, start } from './jobs.js';
import { kernels } from './kernels.js';
import { handleOf, referenceOf } from './operands.js';
import { packSpace, unpackSpace } from './space.js';

const allocations: Omit<Allocations, 'holdsBytes'> = {
  allocateIn: (space, size, stream) =>
    referenceOf(addon.allocateIn(packSpace(space), size, stream)),
  allocateLike: (model, size, stream) =>
    referenceOf(addon.allocateLike(handleOf(model), size, stream)),
  adopt({ address, size, readonly, location, keepAlive, release }) {
    const [space, held] = [packSpace(location), release ?? keepAlive];
    return referenceOf(addon.adopt(address, size, readonly, space, held, release !== undefined));
  },
  allocateShared: (size) => referenceOf(addon.allocateShared(size)),
  openShared: (name) => ({ reference: referenceOf(addon.openShared(name)), size: scratch[SIZE] }),
  describeSegment: (reference) => addon.describeSegment(handleOf(reference)),
  retain: (reference) => referenceOf(addon.retain(handleOf(reference))),
  release: (reference) => addon.release(handleOf(reference)),
  watchOwner: (owner, reference) => addon.watchOwner(owner, handleOf(reference)),
  ownerOf: (reference) => addon.ownerOf(handleOf(reference)),
  addressOf: (reference) => addon.addressOf(handleOf(reference)),
  addressOfArray: (array) => addon.addressOfArray(array),
  spaceOf: (reference) => unpackSpace(addon.spaceOf(handleOf(reference))) as Space,
};

const files: Files = {
  map: (descriptor, size, mode) => referenceOf(addon.mapFile(descriptor, size, mode)),
  reserve: (descriptor, size) => addon.reserveFile(descriptor, size),
  lock: (descriptor, isLocked) => addon.lockFile(descriptor, isLocked),
  isMappedForWriting: (descriptor) => addon.isFileMappedForWriting(descriptor),
  isKeptInPlace: (path) => addon.isFileKeptInPlace(path),
  renameOverOpen: (from, to) => addon.renameOverOpenFile(from, to),
};

const streams: Streams = {
  streamOf: (reference) => addon.streamOf(handleOf(reference)),
  adoptStream: (reference, stream) => addon.adoptStream(handleOf(reference), stream),
  shareStream: (reference, producer, consumer) =>
    addon.shareStream(handleOf(reference), producer, consumer),
  orderAfter: (reference, stream) => addon.orderAfter(handleOf(reference), stream),
  handTo: (reference, stream) => addon.handTo(handleOf(reference), stream),
  prepareHostAccess: (reference) => addon.prepareHostAccess(handleOf(reference)),
};

/** Loads the addon. Throws the reason if that fails. */
export function addonBackend(): Backend {
  connect();
  return {
    isNative: true,
    allocate: (size, zeroed) => referenceOf(addon.allocate(size, zeroed)),
    run,
    start,
    memoryStats: () => addon.memoryStats(),
    collector: addon,
    allocations: { ...allocations, holdsBytes: addon.holdsBytes() },
    files,
    streams,
    exchange,
    kernels,
    cuda: addon,
  };
}
