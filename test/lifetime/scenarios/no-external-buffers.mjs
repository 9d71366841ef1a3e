// Electron's Node-API refuses external ArrayBuffers. To meet that refusal on Node, this loads a
// copy of the real addon whose import of that one function is renamed to the test addon's.
import assert from 'node:assert/strict';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { constants, tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import { memoryStats } from '@strided/buffer';
import { toCapsule } from '@strided/dlpack';
import { StridedMemoryView as View } from '@strided/memoryview';
import { testAddonPath } from '../../support/c-addon.mjs';
import { refuses, step } from '../harness.mjs';

const { dlopen } = process;
dlopen({ exports: {} }, testAddonPath(), constants.dlopen.RTLD_NOW | constants.dlopen.RTLD_GLOBAL);
process.dlopen = (module, path) => {
  const directory = mkdtempSync(join(tmpdir(), 'strided-'));
  const copy = join(directory, basename(path));
  const name = '_create_external_arraybuffer';
  writeFileSync(
    copy,
    readFileSync(path, 'latin1').replaceAll(`napi${name}`, `deny${name}`),
    'latin1',
  );
  dlopen(module, copy);
  rmSync(directory, { recursive: true });
};

await step('toTypedArray copies native memory, and holds none of it', () => {
  const view = View.zeros([3], 'int32').fill(4);
  const array = view.toTypedArray();
  view.fill(5);
  assert.deepEqual([array, view.toTypedArray()], [Int32Array.of(4, 4, 4), Int32Array.of(5, 5, 5)]);
  view.close();
  assert.equal(memoryStats().allocations, 0);
});

await step('what must not copy is refused', () => {
  const view = View.zeros([3], 'int32');
  refuses('ERR_UNAVAILABLE', () => view.toTypedArray({ copy: false }));
  refuses('ERR_UNAVAILABLE', () => view.borrow(() => assert.fail('must not run')));
  view.close();
  assert.equal(memoryStats().allocations, 0);
});

await step('elements are read and written in place', () => {
  const view = View.zeros([100], 'int32');
  for (let index = 0; index < 100; index++) view.set([index], index);
  for (let index = 0; index < 100; index++) assert.equal(view.get(index), index);
  assert.deepEqual(view.toArray(), [...Array(100).keys()]);
});

await step("JavaScript's own memory is still aliased, both ways", () => {
  const array = new Int32Array(3);
  View.from(array).toTypedArray({ copy: false })[0] = 1;
  View.from(toCapsule(array)).set([1], 2);
  assert.deepEqual(array, Int32Array.of(1, 2, 0));
});
