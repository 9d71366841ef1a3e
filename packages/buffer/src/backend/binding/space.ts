/** A memory space as the one number that crosses to the addon. */

import type { Location, Space } from '../contract.js';
import * as Packed from './generated/space.js';

const KIND_NUMBERS: Record<Space['kind'], number> = {
  host: Packed.HOST,
  device: Packed.DEVICE,
  pinned: Packed.PINNED,
  managed: Packed.MANAGED,
};

/** By packed number, so that an import allocates none. */
const known: Space[] = [];

/** The number for a space, or for one that is unknown. */
export function packSpace(location: Location): number {
  if (location === 'unknown') return Packed.UNKNOWN;
  if (location === 'unknown-cuda') return Packed.UNKNOWN_CUDA;
  return KIND_NUMBERS[location.kind] + Packed.KINDS * Math.max(location.device, 0);
}

function decode(packed: number): Space {
  const kinds = Object.keys(KIND_NUMBERS) as Space['kind'][];
  const kind = kinds.find((each) => KIND_NUMBERS[each] === packed % Packed.KINDS) as Space['kind'];
  const hasDevice = kind === 'device' || kind === 'managed';
  return { kind, device: hasDevice ? Math.floor(packed / Packed.KINDS) : -1 };
}

/** The space for a number; `null` if it is unknown. */
export function unpackSpace(packed: number): Space | null {
  if (packed < 0) return null;
  known[packed] ??= decode(packed);
  return known[packed];
}
