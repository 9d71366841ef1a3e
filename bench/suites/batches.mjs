/** `take`, `concat` and `stack` beside NumPy, and padding beside a plain loop. */

import { StridedMemoryView as View } from '@strided/memoryview';
import { single } from '../lib/javascript.mjs';
import { smallWork } from '../lib/paces.mjs';
import { Scope } from '../lib/python.mjs';
import { race } from '../lib/race.mjs';
import { seeded } from '../lib/random.mjs';

const close = (view) => view.close();

/** Each library allocates its result. `setup` defines `inputs`, which both sides then read. */
async function besideNumPy(quick, setup, work, statements) {
  const scope = new Scope(`random = np.random.default_rng(1)\n${setup}`);
  const inputs = [...scope.value('inputs')].map((array) => View.from(array));
  const expected = scope.value(statements[0]);
  const isRight = (result) => result.equals(expected);
  const entrants = {
    Strided: [single(`${work}`, () => work(inputs), isRight, close)],
    NumPy: statements.map((each) =>
      scope.idiom(`out = ${each}`, `np.array_equal(out, ${statements[0]})`),
    ),
  };
  const timings = await race(entrants, smallWork(quick));
  inputs.forEach(close);
  scope.close();
  return { timings };
}

function taking(quick, shape, count) {
  const setup = `inputs = table, indices = random.random(${shape}, 'f4'), random.integers(0, ${shape}[0], ${count})`;
  return besideNumPy(quick, setup, ([table, indices]) => table.take(indices), [
    'table.take(indices, 0)',
    'table[indices]',
  ]);
}

function joining(quick, name, count, shape) {
  const setup = `inputs = [random.random(${shape}, 'f4') for _ in range(${count})]`;
  return name === 'concat'
    ? besideNumPy(quick, setup, (arrays) => View.concat(arrays), ['np.concatenate(inputs)'])
    : besideNumPy(quick, setup, (arrays) => View.stack(arrays), [
        'np.stack(inputs)',
        'np.array(inputs)',
      ]);
}

/** What one writes without Strided, for each kind of list and of result. It checks nothing. */
const LOOPS = {
  int32(lists, width) {
    const out = new Int32Array(lists.length * width);
    for (let row = 0; row < lists.length; row++) {
      const list = lists[row];
      for (let i = 0; i < list.length; i++) out[row * width + i] = list[i];
    }
    return out;
  },
  int64(lists, width) {
    const out = new BigInt64Array(lists.length * width);
    for (let row = 0; row < lists.length; row++) {
      const list = lists[row];
      for (let i = 0; i < list.length; i++) out[row * width + i] = BigInt(list[i]);
    }
    return out;
  },
  set(lists, width) {
    const out = new Int32Array(lists.length * width);
    for (let row = 0; row < lists.length; row++) out.set(lists[row], row * width);
    return out;
  },
};

async function padding(quick, dtype, listOf, loops) {
  const random = seeded(1);
  const below = (count) => Math.floor(random() * count);
  const lists = Array.from({ length: 256 }, () =>
    listOf(Array.from({ length: 8 + below(121) }, () => below(30_000))),
  );
  const widthOf = () => lists.reduce((most, { length }) => Math.max(most, length), 0);
  const expected = View.fromTypedArray(LOOPS[dtype](lists, widthOf()), { shape: [256, -1] });
  const entrants = {
    Strided: [
      single(
        'stack',
        () => View.stack(lists, { dtype, pad: {} }),
        (view) => view.equals(expected),
        close,
      ),
    ],
    'JS loop': loops.map((name) =>
      single(
        name,
        () => LOOPS[name](lists, widthOf()),
        (out) => expected.reshaped([-1]).equals(out),
      ),
    ),
  };
  return { timings: await race(entrants, smallWork(quick)) };
}

/** They belong in the process that has one thread. */
export function batchJobs({ quick }) {
  const asIs = (list) => list;
  return [
    ['take/rows', 'take 8192 rows of 384 floats', () => taking(quick, '(30522, 384)', 8192)],
    ['take/items', 'take 8192 single floats', () => taking(quick, '(30522,)', 8192)],
    ['take/many-items', 'take 2^20 single floats', () => taking(quick, '(2**20,)', 2 ** 20)],
    ['concat/large', 'concat 32 of [256, 384]', () => joining(quick, 'concat', 32, '(256, 384)')],
    ['concat/small', 'concat 1024 of [2, 384]', () => joining(quick, 'concat', 1024, '(2, 384)')],
    [
      'stack/large',
      'stack 32 of [3, 224, 224]',
      () => joining(quick, 'stack', 32, '(3, 224, 224)'),
    ],
    ['stack/small', 'stack 1024 of [384]', () => joining(quick, 'stack', 1024, '384')],
    ['pad/int32', 'pad 256 lists to int32', () => padding(quick, 'int32', asIs, ['int32', 'set'])],
    ['pad/int64', 'pad 256 lists to int64', () => padding(quick, 'int64', asIs, ['int64'])],
    [
      'pad/typed',
      'pad 256 Int32Arrays',
      () => padding(quick, 'int32', (list) => Int32Array.from(list), ['set']),
    ],
  ].map(([id, name, run]) => ({
    id: `batch/${id}`,
    suite: 'batch',
    name,
    run,
  }));
}
