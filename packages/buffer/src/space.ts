/** A memory space is one number, as in the addon: its kind, plus four times its device. */
export const Space = {
  host: 0,
  device: 1,
  pinned: 2,
  managed: 3,
  /** To be asked of the driver; with no driver, host memory. */
  unknown: -1,
  /** To be asked of the driver; with no driver, out of the host's reach. */
  someCuda: -2,
} as const;

/** The space without its device. */
export function kindOf(space: number): number {
  return space & 3;
}

/** The CUDA device of a space; -1 for host and pinned memory, which belong to none. */
export function deviceOf(space: number): number {
  return kindOf(space) === Space.device || kindOf(space) === Space.managed ? space >> 2 : -1;
}
