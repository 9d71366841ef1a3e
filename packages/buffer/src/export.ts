/** Prepares DLPack exports. The addon decides when one must copy, and orders the streams. */

import { describe, dlpackTypeOf, StridedError } from '@strided/layout/internal';
import { addon, EXTRAS, scratch } from './addon.js';
import { booleanOption, optionsOf } from './arguments.js';
import { canPin, pin } from './pinning.js';
import { type Region, writeOperand } from './region.js';
import { kindOf, Space } from './space.js';
import type { Storage } from './storage.js';
import { protocolStream } from './stream.js';
import type { Capsule, DLPackOptions } from './types.js';

/** DLPack's device type for each kind of space. */
const DEVICE_TYPES = [1, 2, 3, 13];

/** The answer to `__dlpack_device__`. DLPack numbers only device memory. */
export function dlpackDeviceOf(storage: Storage): [type: number, id: number] {
  storage.check();
  const kind = kindOf(storage.space);
  return [DEVICE_TYPES[kind], kind === Space.device ? storage.deviceId : 0];
}

function pairOption(name: string, value: unknown, least: number): [number, number] | undefined {
  if (value === undefined || value === null) return undefined;
  const [first, second] = Array.isArray(value) && value.length === 2 ? value : [];
  const isCount = (part: unknown): boolean =>
    typeof part === 'number' && part === (part & 0x7fffffff);
  if (isCount(first) && isCount(second) && first >= least) return [first, second];
  const message = `${name} must be two whole numbers, such as [1, 0], got ${describe(value)}`;
  throw new StridedError('ERR_ARGUMENT', message);
}

/** Puts a region, with its dtype and read-only flag, in the scratch buffer. */
export function writeTensor(region: Region): void {
  const type = dlpackTypeOf(region.dtype);
  writeOperand(0, region);
  scratch[EXTRAS] = type === null ? -1 : type.code;
  scratch[EXTRAS + 1] = type === null ? 0 : type.bits;
  scratch[EXTRAS + 2] = type === null ? 0 : type.lanes;
  scratch[EXTRAS + 3] = region.readonly ? 1 : 0;
}

/** `__dlpack__` for a region. */
export function exportCapsule(region: Region, options?: DLPackOptions): Capsule {
  const given = optionsOf(options);
  const version = pairOption('maxVersion', given.maxVersion, 0);
  const device = pairOption('dlDevice', given.dlDevice, 1);
  const stream = protocolStream(given.stream);
  let copy = booleanOption('copy', given.copy);
  const { storage } = region;
  const native = addon();
  storage.check();
  if (!canPin(storage)) {
    if (copy === false) {
      throw new StridedError(
        'ERR_PROTOCOL',
        'cannot export resizable or WebAssembly memory without a copy, because it can shrink or ' +
          'move; leave `copy` out, or allocate with empty()',
      );
    }
    copy = true;
  }
  writeTensor(region);
  scratch[EXTRAS + 4] = version !== undefined && version[0] >= 1 ? 1 : 0;
  scratch[EXTRAS + 5] = copy === undefined ? -1 : Number(copy);
  scratch[EXTRAS + 6] = device?.[0] ?? 0;
  scratch[EXTRAS + 7] = device?.[1] ?? 0;
  const capsule = native.exportCapsule(storage.array, stream);
  if (scratch[EXTRAS] === 0) pin(storage);
  return capsule as Capsule;
}
