import { readFileSync } from 'node:fs';

/** The most memory that this process has held. On Linux, `maxRSS` starts from the size of its parent. */
export function peakBytes() {
  if (process.platform !== 'linux') return 1024 * process.resourceUsage().maxRSS;
  return 1024 * Number(/VmHWM:\s*(\d+)/.exec(readFileSync('/proc/self/status', 'latin1'))[1]);
}
