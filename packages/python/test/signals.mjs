// A Node process that listens for signals and has a child of its own, while Python does its worst.
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';

const SIGNALS = ['SIGTERM', 'SIGINT', 'SIGHUP', 'SIGUSR1'];

/** Runs `action`, and checks that Node heard nothing meanwhile and still hears everything after. */
export async function asServer(action) {
  const heard = [];
  for (const signal of SIGNALS) process.on(signal, () => heard.push(signal));
  const earlier = spawn('sleep', ['100']);
  const exited = once(earlier, 'exit');
  try {
    await action();
    await sleep(50);
  } finally {
    earlier.kill();
  }
  assert.deepEqual(heard, []);
  assert.deepEqual(await exited, [null, 'SIGTERM']);
  assert.deepEqual(await once(spawn('true'), 'exit'), [0, null]);
  for (const signal of SIGNALS) process.kill(process.pid, signal);
  for (let tries = 0; tries < 500 && heard.length < SIGNALS.length; tries++) await sleep(10);
  assert.deepEqual(heard.sort(), SIGNALS.toSorted());
}
