/** Descriptors that carry an array in shared memory to another process. */

import { describeSegment, openShared } from '@strided/buffer/internal/memory';
import type { Region } from '@strided/buffer/internal/transfer';
import {
  describe,
  dtypeFromInterface,
  dtype as dtypeOf,
  isObject,
  StridedError,
} from '@strided/layout/internal';
import { shapedRegion } from './shaping.js';
import type { IpcDescriptor } from './types.js';

/** The descriptor of a region. */
export function describeForIpc({ storage, layout, dtype, readonly }: Region): IpcDescriptor {
  const name = describeSegment(storage);
  if (name === null) {
    throw new StridedError(
      'ERR_ARGUMENT',
      `this ${storage.place} memory is private to the process; allocate or copy() with ` +
        '{ memoryResource: new SharedMemoryResource() }',
    );
  }
  return {
    version: 1,
    name,
    shape: [...layout.shape],
    typestr: dtype.typestr,
    stridesInBytes: [...layout.stridesInBytes],
    byteOffset: storage.base + layout.sliceOffsetInBytes,
    dtype: dtype.toJSON(),
    readonly,
  };
}

function refuse(problem: string): never {
  throw new StridedError('ERR_PROTOCOL', `an IPC descriptor ${problem}`);
}

/** Opens the segment, and checks the layout against its real size. */
export function openDescribed(descriptor: IpcDescriptor): Region {
  if (!isObject(descriptor)) {
    const message = `expected an object from ipcDescriptor(), got ${describe(descriptor)}`;
    throw new StridedError('ERR_ARGUMENT', message);
  }
  const {
    version,
    name,
    shape,
    typestr,
    stridesInBytes,
    byteOffset,
    dtype: spec,
    readonly,
  } = descriptor;
  if (version !== 1) refuse(`must have version 1, got ${describe(version)}`);
  for (const [key, value] of Object.entries({ name, shape, typestr, stridesInBytes, byteOffset })) {
    if (value === undefined || value === null) refuse(`must have a ${key}`);
  }
  const dtype = spec === undefined ? dtypeFromInterface(typestr) : dtypeOf(spec);
  if (spec !== undefined && dtype.typestr !== typestr) {
    refuse(`has the dtype ${dtype}, which is not its typestr ${describe(typestr)}`);
  }
  return shapedRegion(openShared(name), undefined, {
    dtype,
    shape,
    stridesInBytes,
    byteOffset,
    readonly,
  });
}
