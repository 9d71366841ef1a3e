import { closeCapsule, importDLPack, toCapsule } from '@strided/dlpack';
import { StridedError } from '@strided/layout';
import { StridedMemoryView } from '@strided/memoryview';
import { expect, test } from 'vitest';
import { expectError } from '../../../test/support/errors.js';
import { c, producerOf, withoutLeaks } from './support.js';

withoutLeaks();

const versioned = () => c.produce({ size: 4 }).capsule;
const legacy = () => c.produce({ size: 4, legacy: true }).capsule;

function rejectsKeywords({ maxVersion }) {
  if (maxVersion) throw new TypeError("unexpected keyword 'maxVersion'");
  return legacy();
}

test('a producer is asked for version 1.3, and a CPU producer is sent no stream', () => {
  const producer = producerOf(versioned);
  importDLPack(producer, { stream: 7 }).buffer.close();
  closeCapsule(toCapsule(producer, { stream: 7 }));
  expect(producer.calls).toEqual([{ maxVersion: [1, 3] }, { maxVersion: [1, 3] }]);
});

test('the capsule, not the request, decides which struct it holds', () => {
  using view = StridedMemoryView.from(producerOf(legacy));
  expect(view.toArray()).toEqual([1, 1, 1, 1]);
});

test('a producer that rejects maxVersion is asked again without it', () => {
  const producer = producerOf(rejectsKeywords);
  using view = StridedMemoryView.from(producer);
  expect([view.size, view.exportingObj]).toEqual([4, producer]);
  expect(producer.calls).toEqual([{ maxVersion: [1, 3] }, {}]);
});

test.each([{ copy: true }, { copy: false }, { dlDevice: [1, 0] }])(
  'the demand %j is passed on, and never dropped for an old producer',
  (demand) => {
    const producer = producerOf(rejectsKeywords);
    expectError(() => toCapsule(producer, demand), 'ERR_PROTOCOL', 'unexpected keyword');
    expect(producer.calls).toEqual([{ ...demand, maxVersion: [1, 3] }]);
  },
);

test("a producer's own error is the cause, and a StridedError passes unchanged", () => {
  const throwing = (error) =>
    producerOf(() => {
      throw error;
    });
  const cause = new RangeError('sparse tensors cannot be exported');
  expect(() => importDLPack(throwing(cause))).toThrow(
    expect.objectContaining({ code: 'ERR_PROTOCOL', cause }),
  );
  const producer = throwing(new StridedError('ERR_CLOSED', 'gone'));
  expectError(() => importDLPack(producer), 'ERR_CLOSED', 'gone');
  expect(producer.calls).toHaveLength(1);
});

test.each([
  [[8, 0], 'ERR_DEVICE', '(8, 0)'],
  [[1], 'ERR_PROTOCOL', '[type, id]'],
  ['cpu', 'ERR_PROTOCOL', '[type, id]'],
])('a producer on device %j is refused before it makes a capsule', (device, code, message) => {
  const producer = producerOf(versioned, device);
  expectError(() => importDLPack(producer), code, message);
  expect(producer.calls).toEqual([]);
});

test('a producer with no __dlpack_device__ is refused', () => {
  expectError(() => importDLPack({ __dlpack__: versioned }), 'ERR_PROTOCOL', '__dlpack_device__');
});

test('a producer on an unknown device can still be asked for the CPU', () => {
  const capsule = toCapsule(producerOf(versioned, [8, 0]), { dlDevice: [1, 0] });
  expect(c.inspect(capsule).device).toEqual([1, 0]);
});

test('a capsule is passed on as it is, unless a copy is asked for', () => {
  const values = Uint8Array.of(1, 2);
  const capsule = toCapsule(values);
  expect(toCapsule(capsule)).toBe(capsule);
  using copy = StridedMemoryView.from(toCapsule(capsule, { copy: true }));
  values.fill(7);
  expect(copy.toArray()).toEqual([1, 2]);
});
