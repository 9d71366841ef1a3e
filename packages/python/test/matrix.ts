import { memoryStats } from '@strided/buffer';
import { StridedMemoryView } from '@strided/memoryview';
import { describe, expect, test } from 'vitest';
import { python } from './setup.mjs';

const py = python();
const libraries = py.import('libraries');

export const INTEGERS = [8, 16, 32, 64].flatMap((bits) => [`int${bits}`, `uint${bits}`]);
export const REALS = [...INTEGERS, 'float16', 'float32', 'float64'];
export const STANDARD = ['bool', ...REALS, 'complex64', 'complex128'];
export const FLOAT8 = 'e3m4 e4m3 e4m3b11fnuz e4m3fn e4m3fnuz e5m2 e5m2fnuz e8m0fnu'
  .split(' ')
  .map((format) => `float8_${format}`);

/** The twins of `LAYOUTS` in libraries.py. */
const DERIVE = {
  dense: (view) => view,
  '0-d': (view) => view.sliced(1, 2, 3),
  empty: (view) => view.sliced(':, :0'),
  permuted: (view) => view.permuted([2, 0, 1]),
  stepped: (view) => view.sliced('1:, ::2, 1::2'),
  reversed: (view) => view.sliced('::-1, :, ::-1'),
  broadcast: (view) => view.sliced(':, 1:2').broadcastTo([2, 3, 4]),
  'read-only': (view) =>
    StridedMemoryView.fromBuffer(view.buffer, { ...shaping(view), readonly: true }),
  row: (view) => view.sliced(1, 1),
};
const shaping = ({ dtype, layout }) => ({ dtype, layout });

export const layoutsBut = (...left) => Object.keys(DERIVE).filter((name) => !left.includes(name));
const isReadonly = (layout) => layout === 'broadcast' || layout === 'read-only';

const plain = (value) =>
  Array.isArray(value) ? value.map(plain) : typeof value === 'bigint' ? Number(value) : value;
const valuesOf = (array) => py.toJs(libraries.values(array));

/** A boolean array with no axes crosses as a primitive, so there is nothing to view. */
const viewable = (dtype, layouts) => layouts.filter((name) => dtype !== 'bool' || name !== '0-d');

/** Imports each dtype in each layout from a library. `readonly` says which views must be. */
export function importsFrom(name, dtypes, layouts, readonly = isReadonly) {
  describe(`${name} to Strided`, () => {
    test.each(dtypes)('%s keeps its address and values in every layout', (dtype) => {
      const library = libraries[name]();
      for (const layout of viewable(dtype, layouts)) {
        const before = memoryStats().allocations;
        using expected = libraries.reference(dtype, layout);
        using theirs = library.produce(expected);
        const view = StridedMemoryView.from(theirs);
        expect(view.dtype.name, layout).toBe(dtype);
        expect(view.shape, layout).toEqual(py.toJs(expected.shape));
        expect(plain(view.toArray()), layout).toEqual(valuesOf(expected));
        expect(view.readonly, layout).toBe(readonly(layout));
        if (view.size > 0) expect(view.ptr, layout).toBe(BigInt(library.address(theirs)));
        view.close();
        expect(memoryStats().allocations, layout).toBeLessThanOrEqual(before);
      }
    });
  });
}

/** Exports each dtype in each layout to a library. Only the layouts in `copied` may move. */
export function exportsTo(name, dtypes, layouts, copied = ['reversed']) {
  describe(`Strided to ${name}`, () => {
    test.each(dtypes)('%s keeps its address and values in every layout', (dtype) => {
      const library = libraries[name]();
      using source = StridedMemoryView.from(libraries.reference(dtype, 'dense'));
      for (const layout of viewable(dtype, layouts)) {
        const owner = source.copy();
        const view = DERIVE[layout](owner);
        const { ptr, size } = view;
        using theirs = library.consume(view);
        view.close();
        owner.close();
        using actual = library.to_numpy(theirs);
        using expected = libraries.reference(dtype, layout);
        expect(actual.dtype.name, layout).toBe(dtype);
        expect(py.toJs(actual.shape), layout).toEqual(py.toJs(expected.shape));
        expect(valuesOf(actual), layout).toEqual(valuesOf(expected));
        if (size === 0) continue;
        expect(BigInt(library.address(theirs)) === ptr, layout).toBe(!copied.includes(layout));
      }
    });
  });
}
