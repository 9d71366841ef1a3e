/** The longest wait between the ticks of a 1 ms timer, while `copyAsync` transposes 1 GiB. */

import { setTimeout as sleep } from 'node:timers/promises';
import { agreeInSamples, noise, shaped } from '../lib/memory.mjs';

/** The clock runs from before the call until after its promise settles, so both ends count. */
async function longestGapDuring(work) {
  const start = performance.now();
  let [last, gap] = [start, 0];
  const tick = () => {
    const now = performance.now();
    [last, gap] = [now, Math.max(gap, now - last)];
  };
  const timer = setInterval(tick, 1);
  const result = await work();
  tick();
  clearInterval(timer);
  return { gap, duration: last - start, result };
}

async function run(quick) {
  const side = quick ? 2048 : 16384;
  const src = shaped(noise(4 * side * side), 'float32', [side, side]).permuted([1, 0]);
  const [gapsMs, idleGapsMs] = [[], []];
  for (let round = 0; round < 3; round++) {
    globalThis.gc();
    await sleep(20);
    const { gap, duration, result } = await longestGapDuring(() => src.copyAsync());
    if (!agreeInSamples(result, src)) throw new Error('copyAsync gave a wrong result');
    result.close();
    gapsMs.push(gap);
    idleGapsMs.push((await longestGapDuring(() => sleep(duration))).gap);
  }
  return { gapsMs, idleGapsMs };
}

/** Three copies, each followed by as long a wait with no copy, which shows the machine's own noise. */
export function stallJobs({ quick }) {
  return [{ id: 'stall/copy-async', suite: 'stall', name: 'copyAsync', run: () => run(quick) }];
}
