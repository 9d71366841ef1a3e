/**
 * Strided on one thread, as an entrant in a race on all threads. A process reads its thread count
 * once, so this one runs in another, which sleeps between its turns. It takes each on the
 * caller's core, because the cores of a shared machine differ in speed from moment to moment.
 */

import { fork } from 'node:child_process';
import { currentCore } from '../lib/threads.mjs';

let twin;

function ask(method, argument) {
  twin ??= fork(new URL('twin-process.mjs', import.meta.url), {
    env: { ...process.env, STRIDED_NUM_THREADS: '1' },
    stdio: ['ignore', 'ignore', 'inherit', 'ipc'],
  });
  return new Promise((resolve, reject) => {
    const onExit = (code, signal) => reject(new Error(`the twin ended with ${signal ?? code}`));
    twin.once('exit', onExit).once('message', (answer) => {
      twin.off('exit', onExit);
      resolve(answer);
    });
    twin.send({ method, argument, core: currentCore() });
  });
}

/** Lets the other process end. */
export function endTwin() {
  twin?.disconnect();
}

/** The idiom of a case, timed inside the other process. */
export async function onOneThread(copy) {
  return {
    label: await ask('prepare', copy),
    check: () => ask('check'),
    time: (count) => ask('time', count),
  };
}
