/** Waits for this process's other threads, so that none takes a core from the library being timed. */

import { readdirSync, readFileSync } from 'node:fs';

/** Longer than OpenMP's threads spin before they sleep. */
const LONGEST_WAIT_MS = 30;
const sleeper = new Int32Array(new SharedArrayBuffer(4));

/** Blocks, so that no finalizer or timer runs meanwhile. */
export function sleep(ms) {
  Atomics.wait(sleeper, 0, 0, ms);
}

/** The fields of a thread's `stat` from the third on; none if the thread has ended. */
function statOf(thread) {
  try {
    return readFileSync(`/proc/self/task/${thread}/stat`, 'latin1').split(') ').at(-1).split(' ');
  } catch {
    return [];
  }
}

function isAnotherRunning() {
  return readdirSync('/proc/self/task').some(
    (thread) => Number(thread) !== process.pid && statOf(thread)[0] === 'R',
  );
}

/** Returns once every other thread sleeps. Only Linux tells, so elsewhere it waits a fixed time. */
export function awaitQuiet() {
  if (process.platform !== 'linux') return sleep(2);
  const deadline = performance.now() + LONGEST_WAIT_MS;
  while (isAnotherRunning() && performance.now() < deadline) sleep(0.5);
}

/** The core that the main thread is on; `undefined` but on Linux. */
export function currentCore() {
  return process.platform === 'linux' ? Number(statOf(process.pid)[36]) : undefined;
}
