import { hostMemory, MemoryBuffer, SharedMemoryResource } from '@strided/buffer';
import { dtype } from '@strided/layout';
import { StridedMemoryView as V } from '@strided/memoryview';
import { expect, test } from 'vitest';
import { expectError, expectRejection } from '../../../test/support/errors.js';
import { matrix } from './support.js';

const bytes = () => new Uint8Array(24);

test.each<[string, (options) => unknown]>([
  ['from', (options) => V.from(bytes(), options)],
  ['fromTypedArray', (options) => V.fromTypedArray(bytes(), options)],
  ['fromBuffer', (options) => V.fromBuffer(matrix().buffer, options)],
  ['empty', (options) => V.empty([2], 'uint8', options)],
  ['zeros', (options) => V.zeros([2], 'uint8', options)],
  ['concat', (options) => V.concat([matrix()], options)],
  ['stack', (options) => V.stack([matrix()], options)],
  ["stack's pad", (pad) => V.stack([matrix()], { pad })],
  ['take', (options) => matrix().take([0], options)],
  ['view', (options) => matrix().view(options)],
  ['flattened', (options) => matrix().flattened(options)],
  ['toTypedArray', (options) => matrix().toTypedArray(options)],
  ['borrow', (options) => matrix().borrow(() => 0, options)],
  ['copy', (options) => matrix().copy(options)],
  ['copyFrom', (options) => matrix().copyFrom(matrix(), options)],
  ['copyTo', (options) => matrix().copyTo(bytes(), options)],
  ['share', (options) => matrix().share(options)],
  ['__dlpack__', (options) => matrix().__dlpack__(options)],
  ['fromArray', (options) => Reflect.apply(V.fromArray, V, [[1], 'int8', options])],
  ...['contiguous', 'toArray', 'retain'].map((name): [string, (options) => unknown] => [
    name,
    (options) => matrix()[name](options),
  ]),
  ...['fill', 'reshaped', 'equals'].map((name): [string, (options) => unknown] => [
    name,
    (options) => matrix()[name]([6], options),
  ]),
  ["a record's spec", (options) => dtype({ fields: [{ name: 'a', dtype: 'int8' }], ...options })],
  ["a field's spec", (options) => dtype({ fields: [{ name: 'a', dtype: 'int8', ...options }] })],
  ['dtype', (options) => dtype('int8', options)],
  ['repacked', (options) => matrix().layout.repacked(1, options)],
  ['maxCompatibleItemsize', (options) => matrix().layout.maxCompatibleItemsize(options)],
  ['MemoryBuffer.from', (options) => MemoryBuffer.from(bytes(), options)],
  ['MemoryBuffer.fromHandle', (options) => MemoryBuffer.fromHandle(0n, 0, options)],
  ["a buffer's fill", (options) => MemoryBuffer.from(bytes()).fill(0, options)],
  ["a buffer's close", (options) => MemoryBuffer.from(bytes()).close(options)],
  ['hostMemory.allocate', (options) => hostMemory.allocate(8, options)],
  ['a shared allocation', (options) => new SharedMemoryResource().allocate(8, options)],
])('%s refuses an unknown option', (_, call) => {
  expectError(() => call({ append: true }), 'ERR_ARGUMENT', "unknown option 'append'");
});

test('an async call rejects an unknown option, and writes nothing', async () => {
  const [out, options] = [V.zeros([3, 2], 'int32'), { append: true } as never];
  await expectRejection(out.copyFromAsync(matrix(), options), 'ERR_ARGUMENT');
  await expectRejection(matrix().copyToAsync(out, options), 'ERR_ARGUMENT');
  await expectRejection(matrix().copyAsync(options), 'ERR_ARGUMENT');
  await expectRejection(matrix().takeAsync([0], options), 'ERR_ARGUMENT');
  await expectRejection(V.stackAsync([out], options), 'ERR_ARGUMENT');
  await expectRejection(V.concatAsync([out], options), 'ERR_ARGUMENT');
  expect([...out.toTypedArray()]).toEqual([0, 0, 0, 0, 0, 0]);
});

test.each([
  ['dType', 'dtype'],
  ['dtpye', 'dtype'],
  ['scal', 'scale'],
  ['memory_resource', 'memoryResource'],
])('the option %s is told of %s', (key, nearest) => {
  expectError(() => matrix().copy({ [key]: 1 }), 'ERR_ARGUMENT', `did you mean '${nearest}'?`);
});

test("one call's option is refused by another, which lists its own", () => {
  const listed = /^unknown option 'cast'; the options are dtype, order, /;
  expectError(() => matrix().copy({ cast: true } as never), 'ERR_ARGUMENT', listed);
  expectError(() => matrix().copyFrom(matrix(), { dtype: 'int8' } as never), 'ERR_ARGUMENT');
});

test('options may be inherited, but an object of another kind is not taken for none', () => {
  expect(matrix().copy(Object.create({ dtype: 'int8' })).dtype.name).toBe('int8');
  expectError(() => matrix().copy(Object.create({ dType: 'int8' })), 'ERR_ARGUMENT');
  expectError(() => matrix().copy(new Map([['dtype', 'int8']]) as never), 'ERR_ARGUMENT', 'a Map');
  expectError(() => matrix().copy(dtype('int8') as never), 'ERR_ARGUMENT');
});
