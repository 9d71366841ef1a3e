import { hostMemory, MemoryBuffer, memoryStats } from '@strided/buffer';
import { ManagedMemoryResource } from '@strided/cuda';
import { StridedError } from '@strided/layout';
import { StridedMemoryView } from '@strided/memoryview';
import { describe, expect, test, vi } from 'vitest';
import { expectError } from '../../support/errors.js';
import { settledStats } from '../../support/memory.mjs';
import {
  call,
  currentContext,
  device,
  lastDevice,
  outside,
  pinned,
  settled,
  textOf,
} from '../harness.js';
import { add } from '../user-kernels.js';
import { countsDuring, holdWork, recover, report, Status, whileFailing } from './controls.js';

const values = [1, 2, 3, 4];
const reversed = [4, 3, 2, 1];
const managed = new ManagedMemoryResource();

/** Reverses the values on their way from one resource to another, on a stream of its own. */
const reverse = (from, to) => () => {
  using stream = device.createStream();
  using source = settled(values, { memoryResource: from });
  using result = StridedMemoryView.zeros([4], 'uint32', { memoryResource: to });
  return result.copyFrom(source.sliced('::-1'), { stream, blocking: false }).toArray();
};

// The first case meets the failures of what is set up once: contexts, pools and kernels.
const operations = {
  'a copy between devices': () => reverse(device.memoryResource, lastDevice.memoryResource),
  'an upload': () => reverse(hostMemory, device.memoryResource),
  'a download': () => reverse(device.memoryResource, hostMemory),
  'a copy from pinned to managed memory': () => reverse(pinned, managed),
  'an overlapping copy': () => () => {
    using view = settled(values);
    return view.copyFrom(view.sliced('::-1')).toArray();
  },
  'casts up, across and down': () => () => {
    using bytes = StridedMemoryView.fromArray(values, 'uint8');
    using near = bytes.copy({ dtype: 'float32', memoryResource: device.memoryResource });
    using far = near.copy({ dtype: 'int16', memoryResource: lastDevice.memoryResource });
    using back = far.sliced('::-1').copy({ dtype: 'int8', memoryResource: hostMemory });
    return back.toArray();
  },
  'take, stack and equals': () => () => {
    using table = settled(values);
    using indices = settled([3, 2, 1, 0]);
    using rows = table.take(indices);
    using stacked = StridedMemoryView.stack([rows, rows]);
    return rows.equals(stacked.sliced(1)) && rows.toArray();
  },
  'a launch': () => () => {
    using stream = device.createStream();
    using sum = settled([0, 0, 0, 0]);
    using input = settled(values);
    add.launch({ grid: 1, block: 4, stream }, sum, sum, input.sliced('::-1'));
    return sum.toArray();
  },
  'an exchange': () => {
    const producer = outside.stream();
    return () => {
      using stream = device.createStream();
      using owner = settled(values, { stream });
      using view = StridedMemoryView.from(owner.__dlpack__({ stream: producer }), {
        stream: producer,
      });
      const source = outside.array(view.ptr, 4, { stream: producer });
      using shared = StridedMemoryView.from(source, { stream });
      using start = stream.record();
      start.elapsedSince(start);
      return shared.sliced('::-1').toArray();
    };
  },
};

/** What is alive once all work and all frees are done. Staging buffers stay, each with an event. */
function alive() {
  settledStats();
  device.memoryResource.trim();
  lastDevice.synchronize();
  const { events, pinned, modules: _, ...rest } = report().live;
  return { ...rest, ...memoryStats(), staging: pinned, events };
}

/** Runs `operation` with its first driver call failing, then its second, and so on to the end. */
function failEachCall(operation, status) {
  for (let skip = 0; ; skip++) {
    const { injected } = countsDuring(() => {
      call('simFailAfter', skip, status);
      try {
        expect(operation(), `call ${skip}`).toEqual(reversed);
      } catch (error) {
        if (!(error instanceof StridedError)) throw error;
        expect(error.message).toMatch(/cu\w+ failed with CUDA_ERROR_(UNKNOWN|OUT_OF_MEMORY)/);
      } finally {
        call('simFailAfter', -1, 0);
      }
    });
    alive();
    expect([currentContext(), textOf('simTakeViolations')], `call ${skip}`).toEqual([0n, '']);
    if (!injected) return skip;
  }
}

describe('whichever driver call fails, the result is right or an error, and nothing leaks', () => {
  test.each(Object.keys(operations))('%s', (name) => {
    const operation = operations[name]();
    const { staging: _, events: __, ...before } = alive();
    expect(failEachCall(operation, Status.unknown)).toBeGreaterThan(30);
    const { staging } = alive();
    failEachCall(operation, Status.outOfMemory);
    const after = alive();
    expect(after).toMatchObject({ ...before, staging });
    expect(after.events).toBeLessThanOrEqual(staging);
  });
});

test('an error names the call and its CUDA code, even one that the driver cannot name', () => {
  const create = (status) => () =>
    whileFailing('cuStreamCreate', status, () => device.createStream());
  const named = 'cuStreamCreate failed with CUDA_ERROR_INVALID_VALUE';
  expectError(create(Status.invalidValue), 'ERR_CUDA', named);
  expectError(create(12345), 'ERR_CUDA', 'CUDA error 12345');
});

test('a copy that fails to wait leaves no work behind that reads its source', () => {
  using source = settled(values, { memoryResource: pinned });
  using destination = settled([0, 0, 0, 0]);
  const alias = source.toTypedArray();
  const copy = () => destination.copyFrom(source);
  expectError(() => whileFailing('cuStreamSynchronize', Status.unknown, copy), 'ERR_CUDA');
  alias.fill(9);
  expect(destination.toArray()).toEqual(values);
});

test('a staging buffer is not reused early when its event cannot be recorded', () => {
  using view = settled([0, 0, 0, 0]);
  whileFailing('cuEventRecord', Status.unknown, () => {
    for (const [index, value] of values.entries()) {
      view.sliced(index).copyFrom(Uint32Array.of(value), { blocking: false });
    }
  });
  expect(view.toArray()).toEqual(values);
});

test('when the context faults, pending promises reject and memory is still released', async () => {
  using stream = device.createStream();
  const release = vi.fn();
  const buffer = MemoryBuffer.fromHandle(outside.zeros(1), 4, { release, stream });
  const resume = holdWork();
  buffer.fill(1);
  using event = stream.record();
  const view = StridedMemoryView.fromBuffer(buffer, { dtype: 'uint8' });
  const pending = Promise.allSettled([
    stream.done(),
    event.done(),
    view.copyToAsync(new Uint8Array(4)),
  ]);
  call('simSetFault', 0, Status.illegalAddress);
  resume();
  const reason = expect.objectContaining({
    code: 'ERR_CUDA',
    message: expect.stringMatching('ILLEGAL_ADDRESS'),
  });
  expect(await pending).toEqual(Array(3).fill({ status: 'rejected', reason }));
  await expect(stream.done()).rejects.toEqual(reason);
  view.close();
  buffer.close();
  expect(release).toHaveBeenCalledOnce();
  expect(recover()).toBe('');
});
