import type { Space } from '../backend/index.js';

/** Plain, pageable host memory. */
export const HOST: Space = { kind: 'host', device: -1 };

/** Names a space for people. */
export function nameOfSpace({ kind, device }: Space): string {
  if (kind === 'host') return 'cpu';
  return kind === 'pinned' ? kind : `${kind === 'device' ? 'cuda' : kind}:${device}`;
}
