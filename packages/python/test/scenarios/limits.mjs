// On a small heap, what is too large is refused at once, and what is merely large is done.
import assert from 'node:assert/strict';
import { inspect } from 'node:util';
import { memoryStats } from '@strided/buffer';
import { dtype, StridedLayout } from '@strided/layout';
import { StridedMemoryView as View } from '@strided/memoryview';
import { forThisNode } from '../../../../test/support/extra-node.mjs';
import { eachApart, megabytes, python } from '../setup.mjs';

/** Doing the work instead would take gigabytes, or outlast the process's time limit. */
function refuses(code, action) {
  const before = megabytes();
  assert.throws(action, { name: 'StridedError', code, message: /limit|at most/ }, `${action}`);
  assert.ok(megabytes() - before < 200, `${action} grew the process`);
}

/** Uses `part` twice at each of many levels. */
const doubled = (part, join, levels = 31) =>
  Array.from({ length: levels }).reduce((inner) => join(inner, inner), part);

const HEAP = 'ERR_OUT_OF_MEMORY';
const frame = dtype([
  ['id', 'int32'],
  ['pixels', 'uint8', [2160, 3840, 3]],
]);

const CASES = {
  toArray() {
    for (const [shape, type] of [
      [[4000, 6000, 3], 'uint8'],
      [[1080, 1920, 3], 'uint8'],
      [[2 ** 31, 0], 'uint8'],
      [[3_000_000], 'int64'],
      [[2_000_000], 'complex64'],
      [[1_000_000], '|V1'],
      [[1_000_000], [['x', 'int8']]],
      [[2_000_000], 'uint8_x2'],
      [[], frame],
      [
        [],
        [
          ['none', 'int8', [2 ** 25, 2 ** 25, 0]],
          ['x', 'int8'],
        ],
      ],
    ]) {
      refuses(HEAP, () => View.zeros(shape, type).toArray());
    }
    refuses(HEAP, () => View.zeros([1], frame).get(0));
    assert.deepEqual(View.zeros([1, 0, 2 ** 40], 'int8').toArray(), [[]]);
  },

  'the largest toArray that is allowed fits'() {
    const wide = Array.from({ length: 200 }, (_, at) => [`f${at}`, 'float64']);
    for (const [rest, type, value] of [
      [[], 'float64', 0.5],
      [[1], 'float64', 0.5],
      [[3], 'uint8', 1],
      [[], 'uint64', 2n ** 63n],
      [[], 'complex128', { re: 0.5, im: 0.5 }],
      [[], '|V64', new Uint8Array(64)],
      [[], 'float32_x2', [0.5, 0.5]],
      [
        [],
        [
          ['x', 'float64'],
          ['y', 'float64'],
        ],
        { x: 0.5, y: 0.5 },
      ],
      [[], wide, Object.fromEntries(wide.map(([name]) => [name, 0.5]))],
    ]) {
      const one = View.zeros([1, ...rest], type).fill(value);
      assert.ok(largest((count) => one.broadcastTo([count, ...rest]).toArray()) > 1000);
    }
  },

  'the largest toJs that is allowed fits'() {
    const py = python();
    for (const [item, most] of [
      ['i + 0.5', 2 ** 22],
      ['[i]', 2 ** 19],
      ['[0.5, None]', 2 ** 19],
      ['str(i)', 2 ** 20],
      ['{str(i): i}', 2 ** 18],
      ['{i: i}', 2 ** 18],
      ['{i}', 2 ** 18],
      ['[]', 2 ** 20],
      ['{}', 2 ** 18],
      ['set()', 2 ** 18],
      ['(None, i + 0.5)[i % 2]', 2 ** 22],
      ['f"\\u20ac{i:50}"', 2 ** 19],
      ['"\\ud800"', 2 ** 18],
      ['b"x"', 2 ** 18],
      ['2 ** 64 + i', 2 ** 20],
      ['object()', 2 ** 18],
    ]) {
      const list = py.eval(`[${item} for i in range(${most})]`);
      const convert = (count) => {
        py.eval('items.__delitem__(slice(count, None))', { items: list, count });
        return py.toJs(list);
      };
      assert.ok(largest(convert, most) > 10_000, item);
      py.release(list);
    }
  },

  'the largest dict and set that are allowed fit'() {
    const py = python();
    for (const [source, sizeOf] of [
      ['{str(i): i + 0.5 for i in range(count)}', (object) => Object.keys(object).length],
      ['{i: i + 0.5 for i in range(count)}', (map) => map.size],
      ['{i + 0.5 for i in range(count)}', (set) => set.size],
    ]) {
      const convert = (count) => ({ length: sizeOf(py.toJs(py.eval(source, { count }))) });
      assert.ok(largest(convert, 2 ** 20) > 10_000, source);
    }
  },

  'the largest arguments that are allowed fit'() {
    const py = python();
    const length = py.eval('len');
    const view = View.zeros([1], 'int8');
    for (const item of [0.5, [], [0.5], { x: 0.5 }, new Set([1]), py.float(1), view, length]) {
      const most = item === 0.5 ? 2 ** 21 : 2 ** 19;
      assert.ok(largest((count) => ({ length: length(Array(count).fill(item)) }), most) > 5000);
    }
    const functions = Array.from({ length: 2 ** 17 }, () => () => {});
    assert.ok(largest((count) => ({ length: length(functions.slice(0, count)) }), 2 ** 17) > 5000);
  },

  'large records'() {
    const view = View.zeros([2], frame);
    const row = Array(3840).fill([1, 2, 3]);
    view.set([1], { id: 7, pixels: Array(2160).fill(row) });
    assert.equal(view.field('pixels').get(1, -1, -1, 2), 3);
    assert.match(inspect(view), /\(7, \[\[\[1, 2, 3\], \[1, 2, 3\]/);
    const wide = Array.from({ length: 100_000 }, (_, at) => [`f${at}`, 'int8']);
    const empty = [
      ['none', 'int8', [2 ** 25, 2 ** 25, 0]],
      ['x', 'int8'],
    ];
    for (const each of [
      view,
      View.zeros([9], wide),
      View.zeros([9], empty),
      View.empty([2], `|V${2 ** 31}`),
    ]) {
      assert.ok(inspect(each).length < 4000);
    }
    View.zeros([], empty).set([], { none: rows(2 ** 25, rows(2 ** 25, [])), x: 1 });
    const padded = dtype(
      [
        ['a', 'int8'],
        ['b', 'int16'],
      ],
      { align: true },
    );
    const many = View.zeros([1], [['items', padded, 20_000_000]]);
    refuses('ERR_DTYPE', () => many.copyFrom(many));
  },

  dtypes() {
    const pair = (a, b) => [
      ['a', a],
      ['b', b],
    ];
    const fields = (a, b) => ({
      fields: [
        { name: 'a', dtype: a },
        { name: 'b', dtype: b },
      ],
    });
    refuses('ERR_DTYPE', () => dtype(doubled('int8', pair)));
    refuses('ERR_DTYPE', () => dtype(doubled('int8', fields)));
    refuses('ERR_DTYPE', () => doubled('int8', (a, b) => dtype(pair(a, b))));
    refuses('ERR_DTYPE', () => doubled('int8', (inner) => dtype([['a', inner]]), 100_000));
    refuses('ERR_DTYPE', () => dtype(doubled([['x'.repeat(1e6), 'int8']], pair, 10)));
    const descr = doubled('|i1', pair);
    refuses('ERR_DTYPE', () =>
      View.fromArrayInterface({ shape: [], typestr: '|V1', descr, version: 3 }),
    );
    assert.throws(() => dtype(offHeap('f', 2e8)), { code: 'ERR_DTYPE' });
    const largestAllowed = dtype(doubled('int8', pair, 16));
    assert.ok(dtype(JSON.parse(JSON.stringify(largestAllowed))).equals(largestAllowed));
  },

  'slices and scales'() {
    const layout = StridedLayout.dense([2], 1);
    const commas = offHeap(',', 2e8);
    refuses('ERR_ARGUMENT', () => layout.sliced(commas));
    refuses('ERR_BOUNDS', () => layout.sliced(...Array(50_000).fill('0,'.repeat(8000))));
    const view = View.zeros([1], 'uint8');
    for (const list of [new Uint8Array(2e8), Object.assign([], { length: 2e8 })]) {
      refuses('ERR_ARGUMENT', () => view.copy({ scale: list, axis: 0 }));
      refuses('ERR_ARGUMENT', () => view.broadcastTo([2e8]).copy({ bias: list, axis: 0 }));
    }
    const scale = new Uint8Array(2e7).fill(3);
    assert.equal(view.fill(2).broadcastTo([2e7]).copy({ scale, axis: 0 }).get(-1), 6);
    assert.throws(() => view.fill(1n << 100_000_000n), /a huge bigint/);
  },

  'to Python'() {
    const length = python().eval('len');
    const view = View.zeros([1], 'int8');
    for (const leaf of [1, 'text', view, length]) {
      refuses(HEAP, () => length(doubled(leaf, (a, b) => [a, b])));
      refuses(HEAP, () => length(doubled(leaf, (a, b) => ({ a, b }))));
      refuses(HEAP, () =>
        length(
          doubled(
            leaf,
            (a, b) =>
              new Map([
                [0, a],
                [1, b],
              ]),
          ),
        ),
      );
    }
    refuses(HEAP, () => length(Object.assign([], { length: 2 ** 31 })));
    refuses(HEAP, () => length(Array(1e5).fill('x'.repeat(1e6))));
    refuses(HEAP, () => length(Array(1e5).fill(1n << 8_000_000n)));
    refuses(HEAP, () => length(Array(1e5).fill(-1n << 8_000_000n)));
    assert.equal(length(Array(3).fill(-1n << 8_000_000n)), 3);
    assert.equal(length(doubled(view, (a, b) => [a, b], 10)), 2);
    view.close();
    assert.equal(memoryStats().allocations, 0);
  },

  async 'from Python'() {
    const py = python();
    py.exec(`
      import array, functools, numpy as np
      def doubled(join): return functools.reduce(lambda part, _: join(part), range(31), 0)
      def fail(message): raise ValueError(message)
    `);
    for (const source of [
      'np.zeros((1080, 1920, 3), "uint8")',
      'np.broadcast_to(0, (10 ** 6, 10 ** 6))',
      'np.zeros((10 ** 9, 0))',
      'np.broadcast_to(np.array(b"x" * 10 ** 6), 10 ** 5)',
      'np.zeros(1, [("pixels", "uint8", (2160, 3840, 3))])',
      'range(10 ** 30)',
      'array.array("b", bytes(10 ** 8))',
      'memoryview(bytes(10 ** 8))',
      '["x" * 10 ** 5] * 10 ** 5',
      '[bytes(10 ** 6)] * 10 ** 5',
      'doubled(lambda part: [part, part])',
      'doubled(lambda part: {"a": part, "b": part})',
    ]) {
      const value = py.eval(source);
      refuses(HEAP, () => py.toJs(value));
      // NumPy prints its own arrays, and would show every character of these.
      if (!source.includes('b"x"')) assert.ok(inspect(value).length < 200_000, source);
      py.release(value);
    }
    py.exec('text = "x" * 600_000_000');
    refuses(HEAP, () => py.eval('text'));
    refuses(HEAP, () => py.toJs(py.eval('[text]')));
    await assert.rejects(py.callAsync(py.eval('lambda: text')), { code: HEAP });
    refuses(HEAP, () => py.eval('1 << 2 ** 31'));
    assert.throws(() => py.eval('fail(text)'), { pythonType: 'ValueError' });
    assert.equal(py.eval('text[:300_000_000]').length, 3e8);
    assert.equal(py.eval('"\\u20ac" * 100_000_000').at(-1), '€');
  },
};

/** The largest count, within a quarter, for which `build` is not refused. `most` must be refused. */
function largest(build, most = 2 ** 23) {
  for (let count = most; ; count = Math.floor(count * 0.75)) {
    try {
      globalThis.gc();
      const { length } = build(count);
      assert.ok(count < most, `${build} is not refused at ${most}`);
      return length;
    } catch (error) {
      if (error.code !== HEAP) throw error;
    }
  }
}

const offHeap = (character, length) => Buffer.alloc(length, character).toString('latin1');

/** A sparse array, of which only the end rows exist. */
const rows = (length, first) => Object.assign([], { [length - 1]: first, 0: first });

// These limits are constants, and not shares of the heap.
const cases = forThisNode(CASES, ['dtypes', 'slices and scales']);
await eachApart(import.meta.url, cases, ['--max-old-space-size=128', '--expose-gc']);
