// The addon must refuse what the TypeScript layer would never send.
import {
  addon,
  bytesOf,
  copyRegion,
  hostMemory,
  MemoryBuffer,
  storageOf,
} from '@strided/buffer/internal';
import { StridedLayout } from '@strided/layout';
import { expect, test } from 'vitest';
import { expectError } from '../../../test/support/errors.js';

const regionOf = (buffer, changes = {}) => ({ ...bytesOf(storageOf(buffer)), ...changes });

test.each([
  ['native memory', () => hostMemory.allocate(8)],
  ["JavaScript's memory", () => MemoryBuffer.from(new Uint8Array(8))],
])('a layout outside %s is refused on either side', (_, make) => {
  const inside = regionOf(make());
  for (const [stride, offset] of [
    [1, 1],
    [2, 0],
    [-1, 6],
    [1, -1],
  ]) {
    const outside = regionOf(make(), { layout: new StridedLayout([8], [stride], 1, offset) });
    expectError(() => copyRegion(outside, inside), 'ERR_BOUNDS');
    expectError(() => copyRegion(inside, outside), 'ERR_BOUNDS');
  }
});

test('a typed array that lies about its length is measured again', () => {
  const liar = Object.defineProperty(new Uint8Array(4), 'byteLength', { value: 4096 });
  expectError(() => MemoryBuffer.from(liar).fill(1), 'ERR_BOUNDS', '4 bytes');
});

test('read-only memory is refused though JavaScript calls it writable', () => {
  using block = hostMemory.allocate(1).fill(1);
  using buffer = MemoryBuffer.fromHandle(block.handle, 1, { readonly: true });
  const source = regionOf(MemoryBuffer.from(Uint8Array.of(2)));
  expectError(() => copyRegion(regionOf(buffer, { readonly: false }), source), 'ERR_READONLY');
  expect(block.copyTo(new Uint8Array(1))[0]).toBe(1);
});

test('a stale handle never finds the allocation that took its slot', () => {
  const stale = addon().allocate(8, false);
  addon().release(stale);
  const fresh = addon().allocate(8, false);
  addon().release(stale);
  for (const handle of [stale, 0, -1, Number.NaN, 2 ** 60]) {
    expectError(() => addon().addressOf(handle), 'ERR_CLOSED');
  }
  expect(addon().addressOf(fresh)).toBeGreaterThan(0n);
  addon().release(fresh);
});
