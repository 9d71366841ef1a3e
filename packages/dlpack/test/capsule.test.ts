import { setImmediate as turn } from 'node:timers/promises';
import {
  capsuleFromPointer,
  capsuleToPointer,
  closeCapsule,
  importDLPack,
  isCapsule,
  toCapsule,
} from '@strided/dlpack';
import { StridedMemoryView } from '@strided/memoryview';
import { expect, test } from 'vitest';
import { expectError } from '../../../test/support/errors.js';
import { c, withoutLeaks } from './support.js';

withoutLeaks();

const makers = {
  Strided: () => toCapsule(new Uint8Array(4)),
  'the header': () => c.produce({ size: 4 }).capsule,
};

test.each(Object.keys(makers))('a capsule from %s is consumed once, by either side', (maker) => {
  const [first, second] = [makers[maker](), makers[maker]()];
  closeCapsule(first);
  c.inspect(second);
  for (const capsule of [first, second]) {
    expect([isCapsule(capsule), c.isCapsule(capsule)]).toEqual([true, true]);
    closeCapsule(capsule);
    expectError(() => importDLPack(capsule), 'ERR_PROTOCOL', 'consumed');
    expectError(() => capsuleToPointer(capsule), 'ERR_PROTOCOL', 'consumed');
    expect(() => c.take(capsule)).toThrow(/consumed/);
  }
});

test('neither side takes anything else for a capsule', () => {
  const heir = Object.create(c.otherExternal(true));
  for (const other of [null, 1, {}, heir, c.otherExternal(false), c.otherExternal(true)]) {
    expect([isCapsule(other), c.isCapsule(other)]).toEqual([false, false]);
    expectError(() => closeCapsule(other), 'ERR_PROTOCOL');
    expect(() => c.take(other)).toThrow(expect.objectContaining({ code: 'ERR_PROTOCOL' }));
  }
});

test('the header refuses major version 2, and calls its deleter', () => {
  expect(() => c.take(c.produceVersion2())).toThrow(/major version/);
});

test.each([true, false])('a struct passes through a bare pointer (versioned: %s)', (versioned) => {
  const { capsule, block } = c.produce({ size: 4, legacy: !versioned });
  const pointer = capsuleToPointer(capsule);
  using view = StridedMemoryView.from(
    capsuleFromPointer(pointer, versioned ? undefined : { versioned }),
  );
  expect([view.ptr, view.shape]).toEqual([block, [4]]);
});

test('wrapping a pointer to major version 2 reads no more than its version', () => {
  const capsule = capsuleFromPointer(capsuleToPointer(c.produceVersion2()));
  expectError(() => importDLPack(capsule), 'ERR_PROTOCOL', 'DLPack 2.0');
});

test.each([0n, 4n, -8n, 2n ** 64n, 8])('%s is refused as the address of a struct', (pointer) => {
  expectError(() => capsuleFromPointer(pointer), 'ERR_ARGUMENT');
});

test('a capsule that is dropped calls the deleter, and a consumed one does not', async () => {
  const before = c.deleted();
  const drop = () => {
    makers['the header']();
    c.produce({ size: 4, legacy: true });
    capsuleFromPointer(capsuleToPointer(makers['the header']()));
    return StridedMemoryView.from(makers['the header']());
  };
  using view = drop();
  await expect.poll(() => globalThis.gc() ?? c.live(), { timeout: 60_000 }).toBe(1);
  await turn();
  expect([c.deleted() - before, view.get(3)]).toEqual([3, 1]);
});
