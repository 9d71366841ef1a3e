// Loops that never let the event loop turn, and close nothing. Each runs in a process of its own,
// with no flags, and would hold 2.5 GB or run out of descriptors.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { mkdtempSync, readdirSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import * as strided from 'strided';
import { testAddon } from '../../support/c-addon.mjs';
import { forThisNode } from '../../support/extra-node.mjs';

const { StridedMemoryView: View, hostMemory, MemoryBuffer } = strided;
const [name, folder = mkdtempSync(join(tmpdir(), 'loops-'))] = process.argv.slice(2);
const source = View.zeros([2048, 1024], 'float32').fill(1);
const [large, small] = ['large.npy', 'small.safetensors'].map((file) => join(folder, file));
const shared = { memoryResource: new strided.SharedMemoryResource() };

/** Leaves only what `make` gives to hold a new array. */
const onlyBy = (make) => () => {
  const view = source.copy();
  const holder = make(view);
  view.close();
  return holder;
};

const recent = [];
const RESULTS = {
  copy: () => source.copy(),
  stack: () => View.stack([source.sliced(':1024'), source.sliced('1024:')]),
  loadNpy: () => strided.loadNpy(large),
  "an addon's tensor": () => View.from(testAddon().produce({ size: 2 ** 23 }).capsule),
  'a buffer': () => hostMemory.allocate(2 ** 23).fill(1),
  'a segment': () => source.copy(shared),
  'external memory'() {
    const address = testAddon().allocate(2 ** 23, 1);
    const release = () => testAddon().deallocate(address);
    return MemoryBuffer.fromHandle(address, 2 ** 23, { release });
  },
  'a view that has been read': () => [...source.copy().sliced(0, ':20')],
  'an interface': () => source.copy().__array_interface__,
  'a capsule': onlyBy((view) => view.__dlpack__()),
  'a capsule that copies': () => source.__dlpack__({ copy: true }),
  "a typed array's capsule": () => strided.toCapsule(new Uint8Array(2 ** 23).fill(1)),
  'a typed array': onlyBy((view) => view.toTypedArray()),
  "a row's typed array": onlyBy((view) => view.sliced(0).toTypedArray()),
  "a row's owner": onlyBy((view) => view.sliced(0).retain()),
  'results that are kept for a while': () => recent.push(source.copy()) > 8 && recent.shift(),
};

const DESCRIPTORS = {
  'a file': () => strided.openSafetensors(small).get('x'),
  'a file read later': () => strided.openSafetensors(small).getAsync('x'),
  'a mapped file': () => strided.openSafetensors(small, { mmap: true }).get('x'),
  'files that are kept for a while': () =>
    recent.push(strided.openSafetensors(small)) > 200 && recent.shift(),
  'a small segment': () => View.zeros([4], 'uint8', shared),
};

/** V8 collects the same kind of holder in another case. These differ in where its memory comes from. */
const ALIKE = [
  'stack',
  'loadNpy',
  "an addon's tensor",
  'a segment',
  'a capsule that copies',
  "a row's typed array",
  "a row's owner",
];

const peak = () => process.resourceUsage().maxRSS / 1000;

if (name === undefined) {
  strided.saveNpy(large, source);
  strided.saveSafetensors(small, { x: Uint8Array.of(1) });
  try {
    for (const each of Object.keys(forThisNode({ ...RESULTS, ...DESCRIPTORS }, ALIKE))) {
      const command = [process.execPath, fileURLToPath(import.meta.url), each, folder];
      const limited = ['-c', 'ulimit -n 256 && exec "$@"', 'sh', ...command];
      console.log(`${each}: ${execFileSync('sh', limited)}`.trim());
    }
  } finally {
    rmSync(folder, { recursive: true });
  }
} else if (name in RESULTS) {
  for (let round = 0; round < 300; round++) RESULTS[name]();
  for (let round = 0; round < 300; round++) await RESULTS[name]();
  assert.ok(peak() < 400, `the peak was ${peak()} MB`);
  console.log(`${peak()} MB`);
} else {
  for (let round = 0; round < 3000; round++) await DESCRIPTORS[name]();
  const open = readdirSync('/dev/fd').length;
  assert.ok(strided.memoryStats().allocations < 1000);
  console.log(`${open} descriptors are open`);
}
