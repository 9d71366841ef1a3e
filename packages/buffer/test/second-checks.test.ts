// What gets past the TypeScript layer's checks must still be refused before memory is touched.
import { setImmediate as nextTurn } from 'node:timers/promises';
import { hostMemory, MemoryBuffer } from '@strided/buffer';
import { StridedLayout } from '@strided/layout';
import { StridedMemoryView } from '@strided/memoryview';
import { expect, test, vi } from 'vitest';
import { expectError } from '../../../test/support/errors.js';

test.each([
  ['native memory', () => hostMemory.allocate(8)],
  ["JavaScript's memory", () => MemoryBuffer.from(new Uint8Array(8))],
])('a layout that lies about its place in %s is refused on either side', (_, make) => {
  const inside = StridedMemoryView.fromBuffer(make());
  for (const [stride, offset, claimed] of [
    [1, 0, 1],
    [1, 0, -1],
    [-1, 7, 6],
  ]) {
    const layout = new StridedLayout([8], [stride], 1, offset);
    Object.defineProperty(layout, 'sliceOffsetInBytes', { value: claimed });
    const outside = StridedMemoryView.fromBuffer(make(), { layout });
    expectError(() => outside.copyFrom(inside), 'ERR_BOUNDS');
    expectError(() => inside.copyFrom(outside), 'ERR_BOUNDS');
  }
});

test('a typed array that lies about its length is measured again', () => {
  const liar = Object.defineProperty(new Uint8Array(4), 'byteLength', { value: 4096 });
  expectError(() => MemoryBuffer.from(liar).fill(1), 'ERR_BOUNDS', '4 bytes');
});

test('collecting a closed buffer does not free the one that was allocated next', async () => {
  let isCollected = false;
  const registry = new FinalizationRegistry(() => {
    isCollected = true;
  });
  const closeAfterATurn = async () => {
    const first = hostMemory.allocate(8);
    await nextTurn();
    registry.register(first, null);
    first.close();
    return hostMemory.allocate(8).fill(7);
  };
  using next = await closeAfterATurn();
  await vi.waitUntil(() => globalThis.gc() ?? isCollected);
  await nextTurn();
  expect([...next.copyTo(new Uint8Array(8))]).toEqual(Array(8).fill(7));
});
