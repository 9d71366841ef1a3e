/** Prepares DLPack exports. The back end decides when one must copy, and orders the streams. */

import {
  booleanOption,
  checkedOptions,
  describe,
  optionNames,
  StridedError,
} from '@strided/layout/internal';
import { backend } from '../../backend/index.js';
import { prepareToHold, protocolStream, retrying } from '../../memory/index.js';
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
  const copy = booleanOption('copy', given.copy);
  const { storage } = region;
  storage.check();
  const { exchange } = backend();
  storage.noteWatchedHolder();
  const isMovable = !prepareToHold(storage, 'export');
  const request = { versioned: version !== undefined && version[0] >= 1, copy, device, stream };
  return retrying(() => exchange.exportCapsule(region, isMovable, request)) as Capsule;
}
