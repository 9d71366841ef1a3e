import { memoryStats } from '@strided/buffer';
import { StridedMemoryView } from '@strided/memoryview';
import { startPython } from '@strided/python';
import { describe, expect, test } from 'vitest';
import { expectError, expectRejection } from '../../../test/support/errors.js';
import { frameworks, numbersIn } from './support/frameworks.mjs';
import { checkFrom, checkTo } from './support/table.mjs';
import { collect, counting } from './support/views.js';

describe.each(Object.keys(frameworks))('the %s adapter', (suffix) => {
  const framework = frameworks[suffix];
  const { to, from } = framework;
  const [dtype, Type] = suffix === 'Sharp' ? ['uint16', Uint16Array] : ['int32', Int32Array];
  const shape = [2, 3];
  const COUNT = [0, 1, 2, 3, 4, 5];
  const read = (array) => numbersIn(framework, array);
  const over = (array, shaping) => StridedMemoryView.fromTypedArray(array, { shape, ...shaping });

  test('hands over each dtype and layout as the docs say', () => checkTo(suffix));
  test('views each dtype as the docs say', () => checkFrom(suffix));

  test.each([ArrayBuffer, SharedArrayBuffer].map((Kind) => [Kind.name, Kind]))(
    'shares a window of an %s at a byte offset',
    async (_, Kind) => {
      const window = new Type(new Kind(64), 12, 6);
      const array = to(over(window), { copy: false });
      window.set([9, 8, 7, 6, 5, 4]);
      expect(await read(array)).toEqual([9, 8, 7, 6, 5, 4]);
      expect((await from(array)).toArray().flat(2)).toEqual([9, 8, 7, 6, 5, 4]);
    },
  );

  test('shares a NumPy array, and outlives its proxy', async () => {
    const py = startPython();
    const source = py.import('numpy').zeros(shape, dtype);
    const array = to(source, { copy: false });
    source.fill(7);
    py.release(source);
    await collect();
    expect(await read(array)).toEqual([7, 7, 7, 7, 7, 7]);
  });

  test('holds the memory of a closed view until its result is dropped', async () => {
    const size = 2 ** 22;
    const isHeld = () => memoryStats().bytes >= size;
    await (async () => {
      const view = StridedMemoryView.zeros([size / 2, 3], dtype);
      const array = to(view.sliced(':2').copyFrom(counting(shape, dtype)), { copy: false });
      view.close();
      await collect();
      expect(isHeld()).toBe(true);
      expect(await read(array)).toEqual(COUNT);
      framework.dispose?.(array);
    })();
    await expect.poll(() => collect().then(isHeld), { timeout: 60_000 }).toBe(false);
  });

  test("gives an owner that outlives the framework's array", async () => {
    const view = await (async () => {
      const array = await framework.make(dtype, COUNT);
      const viewed = await from(array, { copy: false });
      framework.dispose?.(array);
      return viewed;
    })();
    await collect();
    expect(view.isOwner).toBe(true);
    expect(view.toArray().flat(2)).toEqual(COUNT);
  });

  test('shares read-only memory only if told to, or if nothing can write to it', async () => {
    const memory = Type.from(COUNT);
    const view = over(memory, { readonly: true });
    const [byDefault, promised] = [to(view), to(view, { copy: false })];
    memory[0] = 9;
    expect((await read(promised))[0]).toBe(9);
    expect((await read(byDefault))[0]).toBe(suffix === 'Sharp' ? 9 : 0);
  });

  test('expands a broadcast view', async () => {
    expect(await read(to(counting([3], dtype).broadcastTo(shape)))).toEqual([0, 1, 2, 0, 1, 2]);
  });

  const itemsize = Type.BYTES_PER_ELEMENT;
  test.each([
    ['byte-swapped', 'ERR_DTYPE', { dtype: `>${dtype[0]}${itemsize}` }],
    ['unaligned', 'ERR_LAYOUT', { dtype, byteOffset: 1 }],
    ['packed', 'ERR_LAYOUT', { dtype, stridesInBytes: [15, 5] }],
  ])('copies %s elements, unless that is forbidden', async (_, code, shaping) => {
    const view = over(new ArrayBuffer(32), shaping).copyFrom(counting(shape), { cast: true });
    expect(await read(to(view))).toEqual(COUNT);
    expectError(() => to(view, { copy: false }), code);
  });

  if (suffix !== 'Sharp') {
    test.each([[[0]], [[0, 3]], [[3, 0]], [[2, 0, 4]]])('keeps the empty shape %j', (empty) => {
      for (const name of ['float32', suffix === 'Ndarray' ? 'uint8' : 'bool']) {
        const back = from(to(StridedMemoryView.empty(empty, name), { copy: false }), {
          copy: false,
        });
        expect([back.shape, back.dtype.name]).toEqual([empty, name]);
      }
    });

    test('shares an array with no axes', async () => {
      const view = counting([5]).sliced(3);
      const array = to(view, { copy: false });
      expect(await read(array)).toEqual([3]);
      const back = from(array, { copy: false });
      expect([back.shape, back.ptr]).toEqual([suffix === 'Arrow' ? [1] : [], view.ptr]);
    });
  }

  test('names the remedy for records', () => {
    const records = StridedMemoryView.zeros(shape, [['a', 'int32']]);
    expectError(
      () => to(records),
      'ERR_DTYPE',
      suffix === 'Sharp' ? /only uint8/ : /field\(name\)/,
    );
  });

  test('refuses a closed view, wrong values and wrong options', async () => {
    const view = counting(shape, dtype);
    const array = to(view);
    for (const options of [{ copy: 'no' }, { copy: 0 }, null, false]) {
      expectError(() => to(view, options), 'ERR_ARGUMENT');
      await expectRejection((async () => from(array, options))(), 'ERR_ARGUMENT');
    }
    for (const value of [undefined, null, 3, 'a.png', {}, [1], view, Promise.resolve()]) {
      await expectRejection(
        (async () => from(value))(),
        'ERR_ARGUMENT',
        RegExp(`^from${suffix} takes`),
      );
    }
    for (const value of [undefined, 3, {}]) {
      expect(() => to(value)).toThrow(expect.objectContaining({ name: 'StridedError' }));
    }
    view.close();
    expectError(() => to(view), 'ERR_CLOSED');
  });
});
