import { inspect } from 'node:util';
import { hostMemory, MemoryBuffer, memoryStats } from '@strided/buffer';
import { describe, expect, test, vi } from 'vitest';
import { expectError } from '../../../test/support/errors.js';
import { settledStats } from '../../../test/support/memory.mjs';

const bytesOf = (buffer) => [...buffer.copyTo(new Uint8Array(buffer.size))];

describe('MemoryBuffer.from', () => {
  const backing = () => Uint8Array.from({ length: 16 }, (_, at) => at).buffer;

  test.each([
    ['a typed array', (whole) => new Uint16Array(whole, 4, 2)],
    ['a DataView', (whole) => new DataView(whole, 4, 4)],
    ['a Node Buffer', (whole) => Buffer.from(whole, 4, 4)],
  ])('aliases only the window of %s', (_, window) => {
    const whole = backing();
    const buffer = MemoryBuffer.from(window(whole));
    expect(buffer.handle - MemoryBuffer.from(whole).handle).toBe(4n);
    buffer.fill(99);
    expect([...new Uint8Array(whole, 3, 6)]).toEqual([3, 99, 99, 99, 99, 8]);
  });

  test('takes a SharedArrayBuffer', () => {
    const shared = new SharedArrayBuffer(2);
    MemoryBuffer.from(shared).fill(7);
    expect([...new Uint8Array(shared)]).toEqual([7, 7]);
  });

  test('describes plain host memory', () => {
    const bytes = backing();
    const buffer = MemoryBuffer.from(bytes);
    expect(buffer).toMatchObject({ size: 16, deviceId: -1, stream: null, memoryResource: null });
    expect(buffer).toMatchObject({ isHostAccessible: true, isDeviceAccessible: false });
    expect(buffer.owner).toBe(bytes);
    expect(buffer.__dlpack_device__()).toEqual([1, 0]);
  });

  test('refuses writes when read-only, in retained owners too', () => {
    const buffer = MemoryBuffer.from(backing(), { readonly: true });
    expectError(() => buffer.fill(1), 'ERR_READONLY');
    expectError(() => buffer.retain().copyFrom(new Uint8Array(16)), 'ERR_READONLY');
    expect(bytesOf(buffer)[15]).toBe(15);
  });

  test.each([[[1, 2]], ['ab'], [null], [{ byteLength: 4 }]])('refuses %j', (value) => {
    expectError(() => MemoryBuffer.from(value), 'ERR_ARGUMENT', 'typed array');
  });

  test('refuses memory that is already detached', () => {
    const array = new Uint8Array(4);
    const view = new DataView(array.buffer);
    structuredClone(array.buffer, { transfer: [array.buffer] });
    for (const bytes of [array, view, array.buffer]) {
      expectError(() => MemoryBuffer.from(bytes), 'ERR_CLOSED', 'detached');
    }
  });
});

describe('hostMemory', () => {
  test.each([0, 1, 100, 5 << 20])('aligns %i bytes to 64, and counts them until closed', (size) => {
    const before = settledStats();
    const buffer = hostMemory.allocate(size);
    expect(buffer.handle % 64n).toBe(0n);
    expect(buffer.memoryResource).toBe(hostMemory);
    const other = buffer.retain();
    buffer.close();
    buffer.close();
    expect(memoryStats()).toEqual({
      allocations: before.allocations + 1,
      bytes: before.bytes + size,
    });
    other.close();
    expect(memoryStats()).toEqual(before);
  });

  test('deallocate closes the buffer once, and spares other holders', () => {
    const buffer = hostMemory.allocate(4).fill(3);
    using other = buffer.retain();
    hostMemory.deallocate(other.handle, 4);
    expect(buffer.closed).toBe(true);
    expectError(() => hostMemory.deallocate(other.handle, 4), 'ERR_ARGUMENT', 'no open buffer');
    expect(bytesOf(other)).toEqual([3, 3, 3, 3]);
  });

  test.each([
    [-1, 'ERR_ARGUMENT'],
    [1.5, 'ERR_ARGUMENT'],
    [Number.NaN, 'ERR_ARGUMENT'],
    ['8', 'ERR_ARGUMENT'],
    [2 ** 53, 'ERR_OVERFLOW'],
    [2 ** 52, 'ERR_OUT_OF_MEMORY'],
  ])('refuses the size %s', (size, code) => {
    expectError(() => hostMemory.allocate(size), code, String(size));
  });
});

describe('MemoryBuffer.fromHandle', () => {
  const block = hostMemory.allocate(8);

  test('aliases the address, and shows its owner', () => {
    using buffer = MemoryBuffer.fromHandle(block.handle + 2n, 4, { owner: block });
    block.fill(0);
    buffer.fill(5);
    expect(bytesOf(block)).toEqual([0, 0, 5, 5, 5, 5, 0, 0]);
    expect(buffer.owner).toBe(block);
    expect(buffer).toMatchObject({ deviceId: -1, isHostAccessible: true, stream: null });
  });

  test('calls release once, when the last holder closes', () => {
    const release = vi.fn();
    const buffer = MemoryBuffer.fromHandle(block.handle, 8, { release });
    const other = buffer.retain();
    buffer.close();
    expect(release).not.toHaveBeenCalled();
    other.close();
    other.close();
    expect(release).toHaveBeenCalledTimes(1);
  });

  test("gives a resource's memory back to it, with the stream of close()", () => {
    const memoryResource = { ...hostMemory, deallocate: vi.fn() };
    const buffer = MemoryBuffer.fromHandle(block.handle, 8, { memoryResource });
    expect(buffer.memoryResource).toBe(memoryResource);
    buffer.close({ stream: 2 });
    expect(memoryResource.deallocate.mock.calls).toEqual([[block.handle, 8, { stream: 2 }]]);
  });

  test('reports what release throws as a warning', async () => {
    const warned = new Promise((resolve) => process.once('warning', resolve));
    const cause = new Error('already free');
    const release = () => {
      throw cause;
    };
    MemoryBuffer.fromHandle(block.handle, 8, { release }).close();
    expect(await warned).toMatchObject({ cause, message: expect.stringContaining('already free') });
  });

  test.each([
    ['a number for an address', 4096, 8, {}],
    ['a negative address', -1n, 8, {}],
    ['a null address with a size', 0n, 8, {}],
    ['a range past the address space', 2n ** 64n - 4n, 8, {}],
    ['a fractional size', 4096n, 0.5, {}],
    ['an owner that is no object', 4096n, 8, { owner: 'me' }],
    ['a resource beside a release', 4096n, 8, { memoryResource: hostMemory }],
    ['a stream that is none', 4096n, 8, { stream: 'default' }],
  ])('refuses %s, and leaves the memory with the caller', (_, ptr, size, options) => {
    const [release, before] = [vi.fn(), settledStats()];
    expectError(() => MemoryBuffer.fromHandle(ptr, size, { release, ...options }), 'ERR_ARGUMENT');
    expect(release).not.toHaveBeenCalled();
    expect(memoryStats()).toEqual(before);
  });
});

describe('copies and fills', () => {
  test('copy whole buffers, and return the destination', () => {
    using buffer = hostMemory.allocate(3);
    using other = hostMemory.allocate(3);
    expect(buffer.copyFrom(Uint8Array.of(1, 2, 3))).toBe(buffer);
    expect(buffer.copyTo(other)).toBe(other);
    expect(bytesOf(other)).toEqual([1, 2, 3]);
    expectError(() => buffer.copyFrom(new Uint8Array(1)), 'ERR_BOUNDS', '1 bytes to a buffer of 3');
  });

  test('overlapping buffers copy as if the source were read first', () => {
    const bytes = Uint8Array.of(1, 2, 3, 4, 5);
    MemoryBuffer.from(bytes.subarray(1)).copyFrom(bytes.subarray(0, 4));
    expect([...bytes]).toEqual([1, 1, 2, 3, 4]);
  });

  test('a pattern of any length that divides the size repeats', () => {
    using buffer = hostMemory.allocate(6);
    expect(bytesOf(buffer.fill(Uint8Array.of(1, 2, 3)))).toEqual([1, 2, 3, 1, 2, 3]);
    expect(bytesOf(buffer.fill(Uint16Array.of(0x0102)))).toEqual([2, 1, 2, 1, 2, 1]);
    for (const pattern of [256, -1, 0.5, 'a', new Uint8Array(0), new Uint8Array(4)]) {
      expectError(() => buffer.fill(pattern), 'ERR_ARGUMENT');
    }
  });
});

test('a closed buffer refuses every use of its memory, and still prints', () => {
  const buffer = hostMemory.allocate(4);
  expect(inspect(buffer)).toBe('MemoryBuffer(4 bytes, cpu)');
  buffer.close();
  const uses = [
    () => buffer.handle,
    () => buffer.retain(),
    () => buffer.fill(0),
    () => bytesOf(buffer),
    () => buffer.__dlpack__(),
  ];
  for (const use of uses) expectError(use, 'ERR_CLOSED');
  expect(inspect(buffer)).toBe('MemoryBuffer(4 bytes, closed)');
});
