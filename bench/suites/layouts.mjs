/** Layout arithmetic on four axes, against cuda.core. Arguments are built beforehand on both sides. */

import { isDeepStrictEqual } from 'node:util';
import { StridedLayout, slice } from '@strided/layout';
import { batched } from '../lib/javascript.mjs';
import { smallWork } from '../lib/paces.mjs';
import { Scope } from '../lib/python.mjs';
import { race } from '../lib/race.mjs';

const SHAPE = [8, 16, 32, 64];
const DENSE = [32768, 2048, 64, 1];

/** What each operation does in either language, and the shape and strides that it must give. */
const OPERATIONS = {
  dense: {
    work: ({ argument }) => StridedLayout.dense(argument, 4),
    argument: () => [...SHAPE],
    python: ['dense(argument, 4)', '(8, 16, 32, 64)'],
    result: [SHAPE, DENSE],
  },
  slice: {
    work: ({ layout, argument }) => layout.sliced(argument[0], argument[1], argument[2]),
    argument: () => [1, slice(2, 10, 2), slice(null, null, -1)],
    python: ['layout[argument]', '(1, slice(2, 10, 2), slice(None, None, -1))'],
    result: [
      [4, 32, 64],
      [4096, -64, 1],
    ],
  },
  permute: {
    work: ({ layout, argument }) => layout.permuted(argument),
    argument: () => [0, 2, 3, 1],
    python: ['layout.permuted(argument)', '(0, 2, 3, 1)'],
    result: [
      [8, 32, 64, 16],
      [32768, 64, 1, 2048],
    ],
  },
  reshape: {
    work: ({ layout, argument }) => layout.reshaped(argument),
    argument: () => [128, 4, 512],
    python: ['layout.reshaped(argument)', '(128, 4, 512)'],
    result: [
      [128, 4, 512],
      [2048, 512, 1],
    ],
  },
  broadcast: {
    work: ({ layout, argument }) => layout.broadcastTo(argument),
    argument: () => [2, ...SHAPE],
    python: ['layout.broadcast_to(argument)', '(2, 8, 16, 32, 64)'],
    result: [
      [2, ...SHAPE],
      [0, ...DENSE],
    ],
  },
};

async function run(name, { work, argument, python: [call, pythonArgument], result }, quick) {
  const inputs = Array.from({ length: 8 }, () => ({
    layout: StridedLayout.dense(SHAPE, 4),
    argument: argument(),
  }));
  const isRight = ({ shape, strides }) => isDeepStrictEqual([[...shape], [...strides]], result);
  const scope = new Scope(`argument = ${pythonArgument}`, { result, shape: SHAPE });
  const setup = 'dense = Layout.dense; layout = dense(tuple(shape), 4)';
  const entrants = {
    Strided: [batched(name, inputs, work, isRight)],
    'cuda.core': scope.optional('cuda.core', setup, () => [
      scope.idiom(`out = ${call}`, '[list(out.shape), list(out.strides)] == result'),
    ]),
  };
  const timings = await race(entrants, smallWork(quick));
  scope.close();
  return { timings };
}

/** Each operation. */
export function layoutJobs({ quick }) {
  return Object.entries(OPERATIONS).map(([name, operation]) => ({
    id: `layout/${name}`,
    suite: 'layout',
    name,
    run: () => run(name, operation, quick),
  }));
}
