/** Prepares DLPack exports. The back end decides when one must copy, and orders the streams. */

import {
  booleanOption,
  checkedOptions,
  describe,
  optionNames,
  StridedError,
} from '@strided/layout/internal';
import { backend } from '../../backend/index.js';
import { forbidTransfer, isMovable, protocolStream, watchCapsule } from '../../memory/index.js';
import type { Region } from '../../transfer/index.js';
import type { Capsule, DLPackOptions } from './types.js';

/** The options of `__dlpack__`. */
export const DLPACK_OPTIONS = /* @__PURE__ */ optionNames<DLPackOptions>({
  stream: true,
  maxVersion: true,
  dlDevice: true,
  copy: true,
});

function pairOption(name: string, value: unknown, least: number): [number, number] | undefined {
  if (value === undefined || value === null) return undefined;
  const [first, second] = Array.isArray(value) && value.length === 2 ? value : [];
  const isCount = (part: unknown): boolean =>
    typeof part === 'number' && part === (part & 0x7fffffff);
  if (isCount(first) && isCount(second) && first >= least) return [first, second];
  const message = `${name} must be two whole numbers, such as [1, 0], got ${describe(value)}`;
  throw new StridedError('ERR_ARGUMENT', message);
}

/** `__dlpack__` for a region. */
export function exportCapsule(region: Region, options?: DLPackOptions): Capsule {
  const given = checkedOptions(options, DLPACK_OPTIONS);
  const version = pairOption('maxVersion', given.maxVersion, 0);
  const device = pairOption('dlDevice', given.dlDevice, 1);
  const stream = protocolStream(given.stream);
  let copy = booleanOption('copy', given.copy);
  const { storage } = region;
  storage.check();
  const { exchange } = backend();
  if (isMovable(storage)) {
    if (copy === false) {
      throw new StridedError(
        'ERR_PROTOCOL',
        'cannot export resizable or WebAssembly memory without a copy, because it can shrink or ' +
          'move; leave `copy` out, or allocate with empty()',
      );
    }
    copy = true;
  }
  const versioned = version !== undefined && version[0] >= 1;
  const { capsule, isCopy } = exchange.exportCapsule(region, { versioned, copy, device, stream });
  if (!isCopy) forbidTransfer(storage);
  return watchCapsule(capsule as Capsule);
}
