/** What is asked of a user's memory resource. */

import { describe, isObject, StridedError } from '@strided/layout/internal';
import type { Location } from '../backend/index.js';
import { HOST } from './space.js';
import type { Resource } from './types.js';

/** Returns `resource` if it has all that a `MemoryResource` must. */
export function checkResource<R extends Resource>(resource: R): R {
  if (
    isObject(resource) &&
    typeof resource.allocate === 'function' &&
    typeof resource.deallocate === 'function' &&
    typeof resource.isHostAccessible === 'boolean' &&
    typeof resource.isDeviceAccessible === 'boolean' &&
    Number.isInteger(resource.deviceId)
  ) {
    return resource;
  }
  throw new StridedError(
    'ERR_ARGUMENT',
    'a memoryResource needs allocate(), deallocate(), deviceId, isHostAccessible and ' +
      `isDeviceAccessible, got ${describe(resource)}`,
  );
}

/** Where a resource's memory lives. Only the driver can tell pinned memory from managed. */
export function locationOf(resource: Resource): Location {
  if (!resource.isHostAccessible) return { kind: 'device', device: Math.max(resource.deviceId, 0) };
  return resource.isDeviceAccessible ? 'unknown' : HOST;
}
