import { StridedError, StridedLayout, slice } from '@strided/layout';

/** Every generated layout lies within this many bytes. */
export const MEMORY_SIZE = 1 << 17;

const MAX_VOLUME = 700;
const ITEMSIZES = [1, 1, 2, 3, 4, 4, 4, 5, 6, 8, 12, 16];

/** Seeded choices. A 32-bit counter through an integer hash is plenty for picking cases. */
export function dice(seed) {
  let state = Math.imul(seed, 0x2c1b3c6d);
  const between = (low, high) => {
    state = (state + 0x9e3779b9) | 0;
    let x = Math.imul(state ^ (state >>> 16), 0x21f0aaad);
    x = Math.imul(x ^ (x >>> 15), 0x735a2d97);
    return low + (((x ^ (x >>> 15)) >>> 0) % (high - low + 1));
  };
  const oneIn = (n) => between(1, n) === 1;
  const pick = (items) => items[between(0, items.length - 1)];
  const list = (length, make) => Array.from({ length }, (_, i) => make(i));
  const shuffled = (items) => {
    const result = [];
    for (const item of items) result.splice(between(0, result.length), 0, item);
    return result;
  };
  return { between, oneIn, pick, list, shuffled };
}

const extent = (d) => (d.oneIn(40) ? 0 : d.pick([1, 2, 2, 3, 3, 4, 4, 5, 6]));
const axisOf = (d, ndim) =>
  d.oneIn(15) ? d.between(-ndim - 1, ndim) : d.between(-ndim, Math.max(ndim - 1, 0));

function permutation(d, ndim) {
  return d.shuffled(d.list(ndim, (axis) => (d.oneIn(4) ? axis - ndim : axis)));
}

/** Now and then breaks a valid list, so that refusals are compared too. */
function spoiled(d, items) {
  if (!d.oneIn(10)) return items;
  return items.toSpliced(d.between(0, items.length), d.between(0, 1), d.between(-1, 4));
}

function startOf(d) {
  let shape = d.list(d.pick([0, 1, 1, 2, 2, 2, 3, 3, 3, 4, 4, 5]), () => extent(d));
  while (shape.reduce((volume, n) => volume * (n || 1), 1) > MAX_VOLUME) shape = shape.slice(1);
  const itemsize = d.pick(ITEMSIZES);
  const order = d.pick(['C', 'C', 'F', permutation(d, shape.length)]);
  const unit = d.oneIn(3) ? 1 : itemsize;
  const strides = d.oneIn(4)
    ? shape.map(() => d.between(-12, 24) * unit + 0)
    : StridedLayout.dense(shape, itemsize, order).stridesInBytes;
  return [shape, strides, itemsize, 48 * 400 * 5 + d.between(0, 3) * unit];
}

function termFor(d, length) {
  if (d.oneIn(5)) return axisOf(d, length);
  const bound = () => (d.oneIn(4) ? d.between(-length - 2, length + 2) : null);
  return [bound(), bound(), d.pick([null, null, null, 1, 2, 3, -1, -1, -2, -3, 7])];
}

function termsFor(d, shape) {
  const terms = d.list(d.between(0, shape.length + (d.oneIn(15) ? 1 : 0)), (i) =>
    termFor(d, shape[i] ?? 2),
  );
  while (d.oneIn(4)) terms.splice(d.between(0, terms.length), 0, d.pick([null, '...']));
  return terms;
}

function factorsOf(d, { volume }) {
  if (volume === 0) return d.shuffled([0, ...d.list(d.between(0, 2), () => extent(d))]);
  const shape = [];
  for (let left = volume; left > 1 || d.oneIn(4); ) {
    const divisors = d.list(left, (i) => i + 1).filter((n) => left % n === 0);
    shape.push(d.pick(divisors));
    left /= shape.at(-1);
  }
  return shape;
}

const ARGUMENTS = {
  sliced: (d, { shape }) => [termsFor(d, shape)],
  reshaped: (d, layout) => {
    const shape = factorsOf(d, layout);
    if (shape.length > 0 && d.oneIn(3)) shape[d.between(0, shape.length - 1)] = -1;
    return [spoiled(d, shape)];
  },
  permuted: (d, { ndim }) => [spoiled(d, permutation(d, ndim))],
  broadcastTo: (d, { shape }) => {
    const grown = shape.map((n) => (n === 1 && d.oneIn(2) ? extent(d) : n));
    return [spoiled(d, [...d.list(d.between(0, 1), () => extent(d)), ...grown])];
  },
  squeezed: (d, { shape }) => {
    const ones = shape.flatMap((n, axis) => (n === 1 && !d.oneIn(3) ? [axis] : []));
    return [d.oneIn(2) ? null : spoiled(d, ones)];
  },
  unsqueezed: (d, { ndim }) => {
    const count = d.between(1, 2);
    return [d.list(count, () => axisOf(d, ndim + count))];
  },
  flattened: (d, { ndim }) => (d.oneIn(2) ? [0, -1] : [axisOf(d, ndim), axisOf(d, ndim)]),
  repacked: (d, { ndim }) => [d.pick(ITEMSIZES), d.oneIn(3) ? axisOf(d, ndim) : -1, !d.oneIn(3)],
  toDense: (d, { ndim }) => [d.pick(['C', 'F', 'K', 'K', spoiled(d, permutation(d, ndim))])],
};

/** The operations that chains are made of. */
export const OPERATIONS = Object.keys(ARGUMENTS);
const WEIGHTED = [...OPERATIONS, 'sliced', 'sliced', 'reshaped', 'reshaped', 'permuted'];

function textOf(term) {
  return Array.isArray(term) ? term.map((part) => part ?? '').join(':') : `${term ?? 'None'}`;
}

function call(d, layout, [name, first, second, third]) {
  if (name === 'flattened') return layout.flattened({ startAxis: first, endAxis: second });
  if (name === 'repacked') return layout.repacked(first, { axis: second, keepDim: third });
  if (name !== 'sliced') return layout[name](first ?? undefined);
  if (first.length > 0 && d.oneIn(2)) return layout.sliced(first.map(textOf).join(', '));
  return layout.sliced(...first.map((term) => (Array.isArray(term) ? slice(...term) : term)));
}

/** A random start and steps, with Strided's layout before and after each (null: it threw). */
export function randomChain(d) {
  const start = startOf(d);
  const steps = [];
  let before = StridedLayout.fromBytes(...start);
  for (let left = d.between(1, 6); left > 0; left--) {
    const name = d.pick(WEIGHTED);
    const step = [name, ...ARGUMENTS[name](d, before)];
    let after = null;
    try {
      after = call(d, before, step);
    } catch (error) {
      if (!(error instanceof StridedError)) throw error;
    }
    if (after !== null && after.volume > 4 * MAX_VOLUME) continue;
    steps.push({ step, before, after });
    before = after ?? before;
  }
  return { start, steps };
}
