/** Holds on memory that the system maps: files, and segments that processes share. */

import { describe, StridedError } from '@strided/layout/internal';
import { backend, type MapMode } from '../backend/index.js';
import { acquiring } from './collector.js';
import { HOST } from './space.js';
import { Storage } from './storage.js';
import type { Resource } from './types.js';

/** The first `size` bytes of an open file, which may be closed afterwards. */
export function mapStorage(descriptor: number, size: number, mode: MapMode): Storage {
  const reference = acquiring(() => backend().files.map(descriptor, size, mode));
  const storage = new Storage(reference, null, size, HOST);
  storage.readonly = mode === 'read';
  return storage;
}

/** A new segment, for `resource`. */
export function allocateShared(size: number, resource: Resource): Storage {
  const reference = acquiring(() => backend().allocations.allocateShared(size));
  const storage = new Storage(reference, null, size, HOST);
  storage.origin = { resource };
  return storage;
}

/** All of the segment of that name. */
export function openShared(name: unknown): Storage {
  if (typeof name !== 'string') {
    throw new StridedError(
      'ERR_ARGUMENT',
      `a segment's name must be a string, got ${describe(name)}`,
    );
  }
  const { reference, size } = acquiring(() => backend().allocations.openShared(name));
  return new Storage(reference, null, size, HOST);
}

/** The name of the segment that a storage lies in, if it does, for a descriptor. */
export function describeSegment(storage: Storage): string | null {
  storage.check();
  return storage.reference === null
    ? null
    : backend().allocations.describeSegment(storage.reference);
}
