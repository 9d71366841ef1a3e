// A parent drops frames whose descriptors its slower children have yet to open.
import assert from 'node:assert/strict';
import { fork } from 'node:child_process';
import { on, once } from 'node:events';
import { existsSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { SharedMemoryResource, StridedMemoryView as View } from 'strided';

const FRAMES = 200;

if (process.send === undefined) {
  const children = [10, 20].map((delay) => fork(fileURLToPath(import.meta.url), [delay]));
  const memoryResource = new SharedMemoryResource();
  const send = (_, index) => {
    const frame = View.empty([1 << 20], 'uint8', { memoryResource }).fill(index);
    const descriptors = children.map(() => frame.ipcDescriptor());
    for (const [at, child] of children.entries()) child.send(descriptors[at]);
    return `/dev/shm/${descriptors[0].name}`;
  };
  const paths = Array.from({ length: FRAMES }, send);
  for (const exit of await Promise.all(children.map((child) => once(child, 'exit'))))
    assert.deepEqual(exit, [0, null]);
  // Nothing calls gc().
  for (let tries = 0; tries < 200 && paths.some(existsSync); tries++) await sleep(50);
  assert.deepEqual(paths.filter(existsSync), []);
  console.log('each frame was opened by both children, and then removed');
} else {
  let index = 0;
  for await (const [descriptor] of on(process, 'message')) {
    await sleep(Number(process.argv[2]));
    assert.equal(View.fromIpcDescriptor(descriptor).get(-1), index++);
    if (index === FRAMES) break;
  }
  process.disconnect();
}
