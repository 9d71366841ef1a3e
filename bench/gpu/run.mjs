// Copy bandwidth on a GPU, beside the driver's plain copy, PyTorch and CuPy. It prints a Markdown
// table. --quick runs tiny cases, which checks the benchmark and measures nothing of use.
import { spawnSync } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { parseArgs } from 'node:util';
import { hostMemory } from '@strided/buffer';
import { PinnedMemoryResource } from '@strided/cuda';
import { StridedMemoryView } from '@strided/memoryview';
import { python, requireGpu } from '../../scripts/cuda/gpu.mjs';
import { cases } from './cases.mjs';

const PEERS = ['cuMemcpyDtoD', 'PyTorch', 'CuPy'];

const { quick } = parseArgs({ options: { quick: { type: 'boolean' } } }).values;
const device = requireGpu();
const resources = {
  device: device.memoryResource,
  pinned: new PinnedMemoryResource(),
  host: hostMemory,
};

/** Checks a spread of elements, so that a wrong copy cannot pass for a fast one. */
function verify(dst, src) {
  const indices = [0, 0.3, 0.7, 0.999].map((part) => src.shape.map((n) => Math.floor(n * part)));
  for (const [mark, index] of indices.entries()) src.set(index, mark + 1);
  dst.copyFrom(src);
  const wrong = indices.find((index) => dst.get(...index) !== src.get(...index));
  if (wrong) throw new Error(`the copy is wrong at [${wrong}]`);
}

/** The median over the rounds, after one more that warms up. peers.py does the same. */
function measure({ shape, dtype, axes, step, from, to, rounds, repeats }) {
  const whole = StridedMemoryView.empty(shape, dtype, { memoryResource: resources[from] });
  // Untouched host pages would all read from one cached page of zeros.
  whole.fill(0);
  const src = whole.permuted(axes).sliced(':', `::${step}`);
  const dst = StridedMemoryView.empty(src.shape, dtype, { memoryResource: resources[to] });
  verify(dst, src);
  const times = Array.from({ length: rounds + 1 }, () => {
    const start = performance.now();
    for (let repeat = 0; repeat < repeats; repeat++) dst.copyFrom(src);
    device.synchronize();
    return (performance.now() - start) / 1000 / repeats;
  });
  const bytes = dst.size * dst.itemsize;
  whole.close();
  dst.close();
  return { bytes, seconds: times.slice(1).sort((a, b) => a - b)[rounds >> 1] };
}

function measurePeer(peer, measured) {
  const script = fileURLToPath(new URL('peers.py', import.meta.url));
  const options = { input: JSON.stringify(measured), encoding: 'utf8' };
  const { status, stdout, stderr, error } = spawnSync(python, [script, peer], options);
  if (status === 0) return JSON.parse(stdout);
  console.log(`${peer} was NOT MEASURED: ${error?.message ?? stderr.trim().split('\n').at(-1)}`);
  return [];
}

/** The least share of each peer's speed that a case should reach. */
function targetsOf({ axes, from, to }) {
  const isPermuted = axes.some((axis, position) => axis !== position);
  if (from === to) return isPermuted ? { cuMemcpyDtoD: 0.85, PyTorch: 1, CuPy: 1 } : {};
  return !isPermuted && [from, to].includes('pinned') ? { PyTorch: 0.95 } : {};
}

const measured = cases.map((given) => {
  const shape = quick
    ? given.shape.map((n) => Math.min(n, given.shape.length > 2 ? 6 : 64))
    : given.shape;
  const sized = {
    ...given,
    shape,
    rounds: quick ? 1 : 7,
    repeats: given.from === given.to && !quick ? 20 : 2,
  };
  return { ...sized, ...measure(sized) };
});
device.memoryResource.trim();
const peers = PEERS.map((peer) => measurePeer(peer, measured));

console.log('\nGB/s written, and in brackets the speed of Strided as a share of that peer.\n');
const printRow = (cells) => console.log(`| ${cells.join(' | ')} |`);
const heading = ['Copy', 'Array', 'Strided', ...PEERS, 'Targets'];
printRow(heading);
printRow(heading.map(() => '---'));
for (const [row, each] of measured.entries()) {
  const rate = (seconds) => (each.bytes / seconds / 1e9).toFixed(1);
  const shares = peers.map((times) => times[row] && times[row] / each.seconds);
  const verdicts = Object.entries(targetsOf(each)).map(([peer, least]) => {
    const share = shares[PEERS.indexOf(peer)];
    return `${peer} ${!share ? 'unknown' : share >= least ? 'met' : 'MISSED'}`;
  });
  printRow([
    each.from === each.to ? each.name : `${each.name}, ${each.from} to ${each.to}`,
    `${each.dtype} ${each.shape.join('×')}`,
    rate(each.seconds),
    ...shares.map((share, at) => (share ? `${rate(peers[at][row])} (${share.toFixed(2)})` : '')),
    verdicts.join(', '),
  ]);
}
