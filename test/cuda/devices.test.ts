import { Device, Event, isAvailable, Stream } from '@strided/cuda';
import { describe, expect, test } from 'vitest';
import { expectError, expectRejection } from '../support/errors.js';
import {
  currentContext,
  device,
  eventually,
  inContext,
  lastDevice,
  outside,
  pinned,
  settled,
} from './harness.js';

describe('Device', () => {
  test('describes itself', () => {
    expect(isAvailable()).toBe(true);
    expect(Device.driverVersion()[0]).toBeGreaterThanOrEqual(12);
    expect(lastDevice.id).toBe(Device.count() - 1);
    expect(`${device}`).toBe(`Device(0, ${device.name})`);
    expect(device.computeCapability[0]).toBeGreaterThanOrEqual(5);
    const { free, total } = device.memoryInfo();
    expect(free).toBeGreaterThan(0);
    expect(free).toBeLessThan(total);
  });

  test('shares its resource and default stream with other objects for the same GPU', () => {
    expect(new Device().memoryResource).toBe(device.memoryResource);
    expect(new Device().defaultStream).toBe(device.defaultStream);
  });

  test('refuses an ordinal that names no GPU', () => {
    for (const id of [-1, Device.count(), 2 ** 32]) {
      expectError(() => new Device(id), 'ERR_DEVICE', `no CUDA device ${id}; use 0 to`);
    }
    for (const id of [0.5, '0', null]) expectError(() => new Device(id), 'ERR_ARGUMENT');
  });

  test("leaves the caller's context as it was", () => {
    const work = () => {
      using stream = device.createStream();
      using view = settled([1, 2, 3], { stream });
      using far = view.sliced('::-1').copy({ memoryResource: lastDevice.memoryResource });
      using host = far.copy({ memoryResource: pinned });
      stream.record().close();
      expect(host.toArray()).toEqual([3, 2, 1]);
    };
    work();
    expect(currentContext()).toBe(0n);
    inContext(() => {
      const before = currentContext();
      work();
      expect(currentContext()).toBe(before);
    }, lastDevice);
  });
});

describe('Stream', () => {
  test('speaks the stream protocol', () => {
    using stream = device.createStream();
    expect(stream.handle).toBeGreaterThan(2n);
    expect(stream.__cuda_stream__()).toEqual([0, stream.handle]);
    expect([0, 1, 2].map((handle) => Stream.fromHandle(handle).handle)).toEqual([1n, 1n, 2n]);
    expect(`${device.defaultStream}`).toBe('Stream(legacy)');
  });

  test('wraps a foreign stream without destroying it', () => {
    const [handle, ptr] = [outside.stream(), outside.zeros(1)];
    const stream = Stream.fromHandle(handle);
    outside.writeLate(ptr, 1, 7, handle);
    stream.synchronize();
    expect(outside.read(ptr, 1, outside.stream())).toEqual([7]);
    stream.close();
    expect(outside.read(ptr, 1, handle)).toEqual([7]);
  });

  test("memory ordered on a foreign stream keeps the stream's owner alive", async () => {
    const make = () => {
      const owner = {};
      using stream = Stream.fromHandle(outside.stream(), { owner });
      return { view: settled([1], { stream }), owner: new WeakRef(owner) };
    };
    const held = make();
    await new Promise(setImmediate);
    globalThis.gc();
    expect(held.owner.deref()).toBeDefined();
    held.view.close();
    held.view = null;
    await eventually(() => expect(held.owner.deref() === undefined).toBe(true));
  });

  test('outlives close() while memory is ordered on it', () => {
    const stream = device.createStream();
    const { handle } = stream;
    using view = settled([1, 2], { stream });
    expect(view.stream).toBe(stream);
    stream.close();
    stream.close();
    expect(view.stream).toBe(handle);
    view.fill(5);
    expect(view.toArray()).toEqual([5, 5]);
  });

  test('refuses use once closed, unless it is the default stream', async () => {
    const stream = device.createStream();
    stream.close();
    expectError(() => stream.synchronize(), 'ERR_CLOSED');
    expectError(() => settled([1], { stream }), 'ERR_CLOSED');
    await expectRejection(stream.done(), 'ERR_CLOSED');
    device.defaultStream.close();
    expect(device.defaultStream.handle).toBe(1n);
  });

  test('refuses what cannot be a stream', () => {
    expectError(() => new Stream(), 'ERR_ARGUMENT', 'createStream');
    for (const handle of [-1, -2, 1.5, '1', {}]) {
      expectError(() => Stream.fromHandle(handle), 'ERR_ARGUMENT');
    }
    expectError(() => settled([1], { stream: 3 }), 'ERR_ARGUMENT', '3 is not a CUDA');
  });

  test.each([
    ['a created', () => device.createStream()],
    ['the default', () => device.defaultStream],
    ['the per-thread', () => Stream.fromHandle(2)],
  ])('done() of %s stream resolves after its work', async (_, make) => {
    const [stream, ptr] = [make(), outside.zeros(1)];
    outside.writeLate(ptr, 1, 7, stream);
    const done = Promise.all(Array.from({ length: 100 }, () => stream.done()));
    stream.close();
    await done;
    expect(outside.read(ptr, 1, outside.stream())).toEqual([7]);
  });
});

describe('Event', () => {
  test('is done until it is recorded, and again once its work is', async () => {
    using stream = device.createStream();
    using event = device.createEvent();
    expect(event.isDone).toBe(true);
    await event.done();
    outside.stall(stream);
    expect(stream.record(event)).toBe(event);
    expect(event.isDone).toBe(false);
    await event.done();
    expect(event.isDone).toBe(true);
  });

  test('can be recorded on any device', () => {
    using event = device.createEvent();
    lastDevice.defaultStream.record(event).synchronize();
    expect(event.isDone).toBe(true);
  });

  test('times the work between two points', () => {
    using stream = device.createStream();
    using start = stream.record();
    outside.stall(stream);
    using end = stream.record();
    expect(end.elapsedSince(start)).toBeGreaterThan(0);
  });

  test('says why it cannot be timed or used', () => {
    const stream = device.defaultStream;
    using timed = stream.record();
    using untimed = stream.record(device.createEvent({ timing: false }));
    expectError(() => timed.elapsedSince(untimed), 'ERR_ARGUMENT', 'timing: false');
    expectError(() => timed.elapsedSince(new Event()), 'ERR_ARGUMENT', 'never recorded');
    expectError(() => stream.record({}), 'ERR_ARGUMENT', 'expected an Event');
    timed.close();
    expectError(() => timed.isDone, 'ERR_CLOSED');
    expectError(() => stream.wait(timed), 'ERR_CLOSED');
  });
});
