import { crc32 } from 'node:zlib';
import { StridedLayout } from '@strided/layout';
import { BACKENDS } from '../../../../test/support/backends.mjs';
import { addressesOf } from '../support/addresses.mjs';
import { askPython } from '../support/python.mjs';
import { dice, MEMORY_SIZE, randomChain } from './chains.mjs';

const BATCH = 20_000;

const same = (a, b) => JSON.stringify(a) === JSON.stringify(b);

function placement({ shape, stridesInBytes, itemsize, sliceOffsetInBytes, volume }) {
  const strides = stridesInBytes.map((stride, axis) =>
    volume > 0 && shape[axis] > 1 ? stride : 0,
  );
  return [shape, strides, itemsize, volume > 0 ? sliceOffsetInBytes : 0];
}

function checksum(layout, memory) {
  const { itemsize } = layout;
  const bytes = new Uint8Array(layout.volume * itemsize);
  let at = 0;
  for (const address of addressesOf(layout)) {
    for (let i = 0; i < itemsize; i++) bytes[at++] = memory[address + i];
  }
  return bytes.length === 0 ? 0 : crc32(bytes);
}

/** The back ends whose copy of these elements does not have the checksum that NumPy's has. */
function wrongCopies(layout, memory, expected) {
  return BACKENDS.filter(([, { StridedMemoryView }]) => {
    const view = StridedMemoryView.fromTypedArray(memory, {
      layout,
      dtype: `|V${layout.itemsize}`,
    });
    const copy = view.copy();
    const found = copy.borrow(crc32);
    copy.close();
    return found !== expected;
  }).map(([name]) => name);
}

function factsOf(layout, memory) {
  return [placement(layout), layout.isContiguousC, layout.isContiguousF, checksum(layout, memory)];
}

const hasUnitAxis = (layout) => layout.shape.includes(1);
const isEmpty = (layout) => layout.volume === 0;

function hasTiedStrides({ shape, stridesInBytes }) {
  const strides = stridesInBytes.filter((_, axis) => shape[axis] > 1).map(Math.abs);
  return new Set(strides).size < strides.length;
}

/**
 * The only ways in which cuda.core may differ from NumPy and Strided, by operation. Each rule sees
 * the layout before the step, its arguments, our result and cuda.core's (null: it threw).
 */
const CUDA_DIFFERENCES = {
  sliced: {
    'no ellipsis or new axis': ({ args, cuda }) =>
      cuda === null && args[0].some((term) => term === null || term === '...'),
  },
  reshaped: {
    'an axis of length 1 blocks a merge': ({ before, cuda }) =>
      cuda === null && hasUnitAxis(before),
  },
  squeezed: {
    'takes no axes': ({ args, cuda }) => cuda === null && args[0] !== null,
    'an empty layout becomes [0]': ({ before, cuda }) => isEmpty(before) && same(cuda?.[0], [0]),
  },
  flattened: {
    'an axis of length 1 blocks a merge': ({ before, after, cuda }) =>
      hasUnitAxis(before) && cuda?.[0].length > after?.ndim,
    'strides of an empty layout block a merge': ({ before, after, cuda }) =>
      isEmpty(before) && cuda?.[0].length > after?.ndim,
    'refuses a range over no axes': ({ before, cuda }) => before.ndim === 0 && cuda === null,
    'accepts a backward range': ({ before: { ndim }, args: [start, end], after }) =>
      after === null && (start + ndim) % ndim > (end + ndim) % ndim,
  },
  repacked: {
    'sizes must divide each other': ({ before: { itemsize }, args: [size] }) =>
      size % itemsize !== 0 && itemsize % size !== 0,
    'the same size ignores its options': ({ before, args }) => args[0] === before.itemsize,
    'strides that do not matter must fit': ({ before, cuda }) =>
      cuda === null && (isEmpty(before) || hasUnitAxis(before)),
    'outer strides must be whole items': ({ after, cuda }) =>
      cuda === null && after?.stridesInBytes.some((stride) => stride % after.itemsize !== 0),
  },
  toDense: {
    'equal strides are ordered by extent': ({ before, args }) =>
      args[0] === 'K' && hasTiedStrides(before),
  },
};

/** The properties of `layout` that disagree with cuda.core, whose copy of it has offset 0. */
function wrongProperties(layout, theirs) {
  const ours = StridedLayout.fromBytes(layout.shape, layout.stridesInBytes, layout.itemsize);
  const plain = ours.ndim > 0 && !isEmpty(ours) && !hasUnitAxis(ours);
  const agreed = {
    contiguous: same(
      [ours.isContiguousC, ours.isContiguousF, ours.isContiguousAny],
      theirs.contiguous,
    ),
    // cuda.core misses interleaved layouts that are unique, but is never wrongly sure.
    unique: ours.isUnique || !theirs.unique,
    bounds: same(ours.offsetBounds, theirs.bounds),
    order: !plain || hasTiedStrides(ours) || same(ours.strideOrder, theirs.order),
    mask: !plain || ours.flattenedAxisMask() === BigInt(theirs.mask),
    widest: !plain || 16 % ours.itemsize !== 0 || ours.maxCompatibleItemsize() === theirs.widest,
  };
  return Object.keys(agreed).filter((name) => !agreed[name]);
}

function compareStep({ step, before, after }, report, memory, tally) {
  const [name, ...args] = step;
  const count = (key) => tally.set(key, (tally.get(key) ?? 0) + 1);
  const ours = after && factsOf(after, memory);
  if (!same(ours, report.numpy)) return { against: 'NumPy', ours, theirs: report.numpy };
  const copiers = after?.volume > 0 ? wrongCopies(after, memory, report.numpy[3]) : [];
  if (copiers.length > 0) return { against: 'NumPy', copiers };
  count(`${name}: ${after === null ? 'refused' : 'done'} like NumPy`);
  if (report.before === undefined) return null;

  const wrong = wrongProperties(before, report.before);
  if (wrong.length > 0) return { against: 'cuda.core', wrong, theirs: report.before };
  const { cuda } = report;
  if (same(ours?.[0] ?? null, cuda)) {
    count(`${name}: like cuda.core`);
    return null;
  }
  const rules = Object.entries(CUDA_DIFFERENCES[name] ?? {});
  const known = rules.find(([, applies]) => applies({ before, args, after, cuda }));
  if (known === undefined) return { against: 'cuda.core', ours, theirs: cuda };
  count(`${name}: cuda.core differs (${known[0]})`);
  return null;
}

/** Runs `count` random chains. Gives the count of each outcome, and every unexplained mismatch. */
export async function runDifferential(count, seed, onProgress = () => {}) {
  const d = dice(seed);
  const memory = Buffer.from(d.list(MEMORY_SIZE, () => d.between(0, 255)));
  const tally = new Map();
  const mismatches = [];
  for (let done = 0; done < count; done += BATCH) {
    const chains = d.list(Math.min(BATCH, count - done), () => randomChain(d));
    const reports = await askPython(new URL('oracle.py', import.meta.url), {
      memory: memory.toString('hex'),
      chains: chains.map(({ start, steps }) => [start, steps.map(({ step }) => step)]),
    });
    for (const [i, { steps }] of chains.entries()) {
      for (const [j, step] of steps.entries()) {
        const mismatch = compareStep(step, reports[i][j], memory, tally);
        if (mismatch === null) continue;
        mismatches.push(`${step.before} ${JSON.stringify(step.step)}: ${JSON.stringify(mismatch)}`);
        break;
      }
    }
    onProgress(done + chains.length);
  }
  return { tally, mismatches };
}
