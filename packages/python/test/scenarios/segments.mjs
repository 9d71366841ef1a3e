// Python processes open our shared memory, and do not report that they have.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { SharedMemoryResource } from '@strided/buffer';
import { collectAll } from '@strided/buffer/internal/memory';
import { StridedMemoryView as View } from '@strided/memoryview';
import { venvPython } from '../setup.mjs';

const frame = () =>
  View.zeros([4], 'uint8', { memoryResource: new SharedMemoryResource() }).fill(7);

/** Gives the first byte, once the segment's name is gone. */
async function openInPython({ name }, then) {
  const source = `
from multiprocessing import resource_tracker, shared_memory
segment = shared_memory.SharedMemory("${name}")
print(segment.buf[0])
${then}`;
  const { stdout } = spawnSync(venvPython, ['-c', source], { encoding: 'utf8' });
  for (let tries = 0; tries < 500 && existsSync(`/dev/shm/${name}`); tries++) await sleep(20);
  assert.ok(!existsSync(`/dev/shm/${name}`));
  return stdout;
}

// A dropped frame waits for Python, and is then removed.
const ofDropped = (() => frame().ipcDescriptor())();
collectAll();
const unregister = 'resource_tracker.unregister(segment._name, "shared_memory")';
assert.equal(await openInPython(ofDropped, unregister), '7\n');

// Otherwise Python removes the name as it exits, and the errors say so.
const kept = frame();
const descriptor = kept.ipcDescriptor();
await openInPython(descriptor, '');
const naming = { code: 'ERR_CLOSED', message: /Python's resource tracker.*track=False/ };
assert.throws(() => View.fromIpcDescriptor(descriptor), naming);
assert.throws(() => kept.ipcDescriptor(), naming);
assert.equal(kept.get(0), 7);
