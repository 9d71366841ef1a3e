import { MemoryBuffer, memoryStats } from '@strided/buffer';
import { closeCapsule, exportDLPack, toCapsule } from '@strided/dlpack';
import { dtype, StridedLayout } from '@strided/layout';
import { StridedMemoryView } from '@strided/memoryview';
import { describe, expect, test } from 'vitest';
import { expectError } from '../../../test/support/errors.js';
import { c, FLOAT64, ramp, withoutLeaks } from './support.js';

withoutLeaks();

const [READ_ONLY, IS_COPIED] = [1, 2];
const maxVersion = [1, 3];
const matrix = (options) =>
  StridedMemoryView.fromTypedArray(ramp(6), { shape: [2, 3], ...options });

/** The struct's fields, and the first `count` values from its data pointer on. */
function read(capsule, count) {
  const tensor = c.take(capsule);
  const fields = c.describe(tensor);
  const values = [...c.read(fields.data, new Float64Array(count))];
  c.release(tensor);
  return { ...fields, values };
}

test.each([
  [undefined, null],
  [null, null],
  [[0, 8], null],
  [
    [1, 0],
    [1, 3],
  ],
  [
    [1, 9],
    [1, 3],
  ],
  [
    [2, 0],
    [1, 3],
  ],
])('maxVersion %j gives version %j', (asked, version) => {
  const view = matrix();
  expect(c.inspect(exportDLPack(view, { maxVersion: asked }))).toEqual({
    ...{ version, flags: 0, data: view.ptr, byteOffset: 0, device: [1, 0] },
    ...{ dtype: FLOAT64, shape: [2, 3], strides: [3, 1] },
  });
});

test.each([
  ['permuted', (view) => view.permuted([1, 0]), 0n, [3, 2], [1, 3]],
  ['stepped', (view) => view.sliced(':', '::2'), 0n, [2, 2], [3, 2]],
  ['reversed', (view) => view.sliced('::-1', '::-1'), 40n, [2, 3], [-3, -1]],
  ['broadcast', (view) => view.sliced(1).broadcastTo([4, 3]), 24n, [4, 3], [0, 1]],
  ['0-d', (view) => view.sliced(1, 1), 32n, [], []],
])('a %s view is exported in place', (_, derive, offset, shape, strides) => {
  const view = matrix();
  const fields = c.inspect(exportDLPack(derive(view), { maxVersion, copy: false }));
  expect(fields).toMatchObject({ data: view.ptr + offset, byteOffset: 0, shape, strides });
});

test('an empty view has a NULL pointer', () => {
  expect(c.inspect(toCapsule(matrix().sliced('1:1')))).toMatchObject({ data: 0n, shape: [0, 3] });
});

test('a capsule holds the memory after its view is closed', () => {
  const view = matrix().copy();
  const capsule = view.__dlpack__();
  view.close();
  expect(memoryStats()).toEqual({ allocations: 1, bytes: 48 });
  expect(read(capsule, 6).values).toEqual([0, 1, 2, 3, 4, 5]);
});

test('a buffer is exported as bytes', () => {
  using buffer = MemoryBuffer.from(ramp(2));
  const expected = { data: buffer.handle, dtype: [1, 8, 1], shape: [16], strides: [1] };
  expect(c.inspect(buffer.__dlpack__())).toMatchObject(expected);
  expect(buffer.__dlpack_device__()).toEqual([1, 0]);
});

test("toCapsule exports a typed array's own window, in the versioned struct", () => {
  const array = ramp(6).subarray(2, 5);
  const capsule = toCapsule(array);
  expect(toCapsule(capsule)).toBe(capsule);
  expect(read(capsule, 3)).toMatchObject({ version: [1, 3], shape: [3], values: [2, 3, 4] });
});

describe('read-only data', () => {
  test.each([
    ['view', () => matrix({ readonly: true })],
    ['broadcast', () => matrix().broadcastTo([1, 2, 3])],
    [
      'import',
      () =>
        StridedMemoryView.from(
          c.produce({ values: ramp(6), dtype: FLOAT64, shape: [6], flags: 1 }).capsule,
        ),
    ],
  ])('of a %s is flagged, or copied for the legacy struct', (_, make) => {
    using view = make();
    expect(c.inspect(toCapsule(view))).toMatchObject({ flags: READ_ONLY, data: view.ptr });
    const legacy = read(view.__dlpack__(), 6);
    expect(legacy.data).not.toBe(view.ptr);
    expect(legacy.values).toEqual([0, 1, 2, 3, 4, 5]);
    expectError(() => view.__dlpack__({ copy: false }), 'ERR_READONLY', 'maxVersion');
    expect(c.inspect(toCapsule(view, { copy: true })).flags).toBe(IS_COPIED);
  });

  test('stays so when a tensor that was put together claims otherwise', () => {
    const { buffer, layout, dtype } = matrix({ readonly: true });
    using locked = MemoryBuffer.fromHandle(buffer.handle, 48, { owner: buffer, readonly: true });
    const tensor = { buffer: locked, layout, dtype, readonly: false };
    expect(c.inspect(exportDLPack(tensor, { maxVersion })).flags).toBe(READ_ONLY);
  });
});

describe('copy', () => {
  test('true gives dense memory of its own, and says so', () => {
    const view = matrix().permuted([1, 0]);
    const capsule = toCapsule(view, { copy: true });
    view.fill(9);
    const values = [0, 3, 1, 4, 2, 5];
    expect(read(capsule, 6)).toMatchObject({ flags: IS_COPIED, strides: [2, 1], values });
  });

  test('is needed where a byte stride is not a whole number of elements', () => {
    using records = StridedMemoryView.zeros(
      [2],
      [
        ['id', 'int32'],
        ['value', 'float64'],
      ],
    );
    const field = records.field('value').copyFrom(Float64Array.of(1.5, 2.5));
    expect(read(toCapsule(field), 2)).toMatchObject({
      flags: IS_COPIED | READ_ONLY,
      values: [1.5, 2.5],
    });
    expectError(() => field.__dlpack__(), 'ERR_LAYOUT', 'read-only');
    expectError(() => toCapsule(field, { copy: false }), 'ERR_LAYOUT', '[12]');
  });

  test('is not needed where that stride is never used', () => {
    const view = StridedMemoryView.fromTypedArray(ramp(50), {
      shape: [10, 5, 1],
      stridesInBytes: [8, 80, 4],
    });
    expect(c.inspect(toCapsule(view, { copy: false }))).toMatchObject({ flags: 0, data: view.ptr });
  });
});

test('dlDevice may name the CPU, which takes no copy; stream -1 is no stream', () => {
  const view = matrix();
  const options = { dlDevice: [1, 0], copy: false, stream: -1 };
  expect(c.inspect(exportDLPack(view, options)).data).toBe(view.ptr);
});

describe('a refusal holds nothing, and leaves the array transferable', () => {
  test.each([
    [{ dlDevice: [2, 0] }, 'ERR_DEVICE', '(2, 0)'],
    [{ dlDevice: [8, 0], copy: true }, 'ERR_DEVICE', '(8, 0)'],
    [{ dlDevice: [1, 1] }, 'ERR_DEVICE', '(1, 1)'],
    [{ dlDevice: 'cpu' }, 'ERR_ARGUMENT', 'dlDevice'],
    [{ maxVersion: [1] }, 'ERR_ARGUMENT', 'maxVersion'],
    [{ maxVersion: [1, 0.5] }, 'ERR_ARGUMENT', 'maxVersion'],
    [{ copy: 'yes' }, 'ERR_ARGUMENT', 'copy'],
    [{ stream: 0 }, 'ERR_PROTOCOL', 'stream 0'],
    [{ stream: 1 }, 'ERR_PROTOCOL', 'no stream'],
    [{ stream: -2 }, 'ERR_ARGUMENT', '-2'],
  ])('%j', (options, code, message) => {
    const array = ramp(6);
    expectError(() => exportDLPack(StridedMemoryView.from(array), options), code, message);
    structuredClone(array, { transfer: [array.buffer] });
    expect(array).toHaveLength(0);
  });

  test.each(['>f4', '|V4', [['a', 'int32']]].map((spec) => [spec]))('dtype %j', (spec) => {
    using view = StridedMemoryView.zeros([2], spec);
    expectError(() => view.__dlpack__(), 'ERR_DTYPE', 'array interface');
  });

  test('a tensor that was put together wrongly', () => {
    using buffer = MemoryBuffer.from(ramp(2));
    const tensor = (length, name) => ({
      buffer,
      layout: StridedLayout.dense([length], 8),
      dtype: dtype(name),
    });
    closeCapsule(exportDLPack(tensor(2, 'int64')));
    expectError(() => exportDLPack(tensor(3, 'int64')), 'ERR_BOUNDS');
    expectError(() => exportDLPack(tensor(2, 'int32')), 'ERR_DTYPE');
    expectError(() => exportDLPack({ buffer }), 'ERR_ARGUMENT');
  });
});
