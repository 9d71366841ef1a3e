// Seeded cases of take, concat and stack, over any layout, with NumPy as the judge.

import { memoryStats } from '@strided/buffer';
import { StridedMemoryView as View } from '@strided/memoryview';
import { afterEach, beforeEach, expect, test } from 'vitest';
import { seeded, shuffled } from '../../../bench/lib/random.mjs';
import { settledStats } from '../../../test/support/memory.mjs';
import { python } from '../../python/test/setup.mjs';

const py = python();
py.exec(`
  import numpy as np

  def finished(result, dtype, scale, axis, nearest):
      if scale is not None:
          result = result * np.reshape(scale, [-1 if i == axis else 1 for i in range(result.ndim)])
      return (np.rint(result) if nearest and np.dtype(dtype).kind == 'i' else result).astype(dtype)

  def padded(arrays, shape, axis, value, at_start, finish):
      whole, mask = np.zeros(shape, arrays[0].dtype), np.ones(shape, bool)
      for index, array in enumerate(arrays):
          box = [slice(n - m, n) if at_start else slice(m) for n, m in zip(np.delete(shape, axis), array.shape)]
          box.insert(axis, index)
          whole[tuple(box)], mask[tuple(box)] = array, False
      whole = np.array(finished(whole, *finish))
      whole[mask] = value
      return whole

  def same(ours, theirs):
      ours = np.asarray(ours)
      return ours.shape == theirs.shape and ours.dtype == theirs.dtype and bool(np.array_equal(ours, theirs))
`);
const judge = (source, variables) => py.eval(source, variables);

let random = seeded(1);
const below = (count) => Math.floor(random() * count);
const pick = (list) => list[below(list.length)];
const DTYPES = ['uint8', 'int16', 'float32', 'int64', 'float64', '>i4', 'complex64', 'complex128'];

let owners = [];
let before = null;
beforeEach(() => {
  before = settledStats();
});
afterEach(() => expect(memoryStats()).toEqual(before));

function closeAll() {
  for (const owner of owners) owner.close();
  owners = [];
}

/** An array of small values, dense or else permuted, stepped and reversed, in either kind of memory. */
function array(shape, dtype, values = () => below(30)) {
  const isDense = below(2) === 0;
  const steps = shape.map(() => (isDense ? 1 : pick([1, 1, -1, 2])));
  const order = isDense ? 'C' : shuffled([...shape.keys()], random);
  const whole = View.empty(
    shape.map((extent, axis) => extent * Math.abs(steps[axis])),
    dtype,
    { order },
  );
  const owner = below(2)
    ? whole
    : View.fromTypedArray(
        new Uint8Array(whole.buffer.size),
        whole.size ? { dtype, layout: whole.layout } : { dtype, shape: whole.shape },
      );
  owners.push(whole);
  const view = owner.sliced(...steps.map((step) => `::${step}`));
  const numbers = Float64Array.from({ length: view.size }, values);
  py.exec('np.asarray(view)[...] = np.reshape(numbers, view.shape); del view, numbers', {
    view,
    numbers,
  });
  return view;
}

/** Options for a result of this shape, and the same for `finished`. */
function into(shape, from) {
  const isComplex = from.startsWith('complex');
  const dtype = below(2) ? from : pick(isComplex ? DTYPES.slice(-2) : DTYPES.slice(1, -2));
  const options = below(2) ? { out: array(shape, dtype) } : { dtype };
  if (!isComplex && shape.length > 0 && below(3) === 0 && dtype !== 'uint8') {
    options.scaleAxis = below(shape.length);
    options.scale = Array.from({ length: shape[options.scaleAxis] }, () => below(8) / 2);
    if (options.scale.length === 0) options.scale = undefined;
    options.round = pick(['nearest', 'truncate']);
  }
  return [options, [dtype, options.scale, options.scaleAxis, options.round === 'nearest']];
}

const shapeOf = (ndim, most) =>
  Array.from({ length: ndim }, () => (below(12) === 0 ? 0 : 1 + below(most)));

async function check(seed, run, options, source, variables) {
  const result = await run();
  if (options.out) expect(result).toBe(options.out);
  else owners.push(result);
  expect(judge(`same(result, ${source})`, { result, ...variables }), `seed ${seed}`).toBe(true);
  closeAll();
}

test.each([
  ['small', 600, 5],
  ['larger than a buffer', 40, 45],
])('take agrees with NumPy on arrays that are %s', async (_, cases, most) => {
  for (let seed = 1; seed <= cases; seed++) {
    random = seeded(seed);
    const [shape, dtype] = [shapeOf(1 + below(3), most), pick(DTYPES)];
    const axis = below(shape.length);
    shape[axis] ||= 1;
    const table = array(shape, dtype);
    const type = pick(['int32', 'int64', 'int8', 'uint16', 'uint64', '>i8']);
    const lowest = type[0] === 'u' ? 0 : -shape[axis];
    const indices = array(
      shapeOf(below(3), most),
      type,
      () => lowest + below(shape[axis] - lowest),
    );
    const [options, finish] = into(shape.toSpliced(axis, 1, ...indices.shape), dtype);
    const run = () =>
      table[seed % 4 ? 'take' : 'takeAsync'](indices, {
        ...options,
        axis: axis - below(2) * shape.length,
      });
    const source =
      'finished(np.asarray(table)[(slice(None),) * axis + (np.asarray(indices), ...)], *finish)';
    await check(seed, run, options, source, { table, indices, axis, finish });
  }
});

test('concat agrees with NumPy', async () => {
  for (let seed = 1; seed <= 500; seed++) {
    random = seeded(seed);
    const [shape, dtype] = [shapeOf(1 + below(3), 5), pick(DTYPES)];
    const axis = below(shape.length);
    const extents = shapeOf(1 + below(4), 4);
    const [options, finish] = into(
      shape.with(
        axis,
        extents.reduce((a, b) => a + b),
      ),
      dtype,
    );
    const others = dtype.startsWith('complex') ? DTYPES.slice(-2) : DTYPES.slice(0, -2);
    const arrays = extents.map((extent) =>
      array(shape.with(axis, extent), pick([dtype, dtype, pick(others)])),
    );
    const run = () => View[seed % 4 ? 'concat' : 'concatAsync'](arrays, { ...options, axis });
    await check(
      seed,
      run,
      options,
      'finished(np.concatenate([np.asarray(a) for a in arrays], axis), *finish)',
      { arrays, axis, finish },
    );
  }
});

test('stack agrees with NumPy, padded or not, from views, typed arrays and lists', async () => {
  for (let seed = 1; seed <= 700; seed++) {
    random = seeded(seed);
    const [ndim, dtype] = [pick([0, 1, 1, 1, 2, 3]), pick(DTYPES)];
    const [axis, base] = [pick([0, below(ndim + 1)]), shapeOf(ndim, 5)];
    const pad = below(3)
      ? { value: pick([undefined, 99]), side: pick([undefined, 'start']) }
      : undefined;
    const arrays = Array.from({ length: 1 + below(12) }, () =>
      array(pad ? shapeOf(ndim, 5) : base, dtype),
    );
    const least = base
      .map((_, each) => Math.max(...arrays.map(({ shape }) => shape[each])))
      .toSpliced(axis, 0, arrays.length);
    const larger = least.map((extent) => extent + (pad ? below(3) : 0));
    let shape = larger;
    let [options, finish] = into(shape, dtype);
    if (!options.out) {
      shape = least;
      do [options, finish] = into(shape, dtype);
      while (options.out);
    }
    const forms = [
      (view) => view,
      (view) => view.toArray(),
      (view) => view.toTypedArray({ copy: true }),
    ];
    const form = ndim === 1 && /^u?int|^float/.test(dtype) ? pick(forms) : forms[0];
    const run = () =>
      View[seed % 4 ? 'stack' : 'stackAsync'](arrays.map(form), { ...options, axis, pad });
    const variables = {
      arrays,
      shape,
      axis,
      value: pad?.value ?? 0,
      start: pad?.side === 'start',
      finish,
    };
    await check(
      seed,
      run,
      options,
      'padded([np.asarray(a) for a in arrays], shape, axis, value, start, finish)',
      variables,
    );
  }
});

test('take of many rows, on all threads, agrees with NumPy', async () => {
  random = seeded(1);
  for (const shape of [[3000, 384], [200_000], [50, 7, 3]]) {
    const table = array(shape, 'float32');
    const indices = Int32Array.from({ length: 2e6 / (table.size / shape[0]) }, () =>
      below(shape[0]),
    );
    await check(0, () => table.take(indices), {}, 'np.take(table, indices, 0)', { table, indices });
  }
});

test.each(['float16', 'bfloat16', 'float32', 'float64', '>f4'])(
  "round: 'nearest' from %s is NumPy's rint, saturated",
  (dtype) => {
    using numbers = View.fromArray([
      0.5,
      1.5,
      2.5,
      -0.5,
      -1.5,
      -2.5,
      0.75,
      126.5,
      127.5,
      255.5,
      -128.5,
      1e4,
      NaN,
      -Infinity,
    ]);
    using source = numbers.copy({ dtype });
    using exact = source.copy({ dtype: 'float64' });
    for (const to of ['int8', 'uint8', 'int16', 'uint16', 'int32', 'uint32', '>i2']) {
      using rounded = source.copy({ dtype: to, round: 'nearest' });
      const expected =
        'np.clip(np.nan_to_num(np.rint(exact)), np.iinfo(to).min, np.iinfo(to).max).astype(to)';
      expect(judge(`same(rounded, ${expected})`, { rounded, exact, to }), to).toBe(true);
    }
  },
);
