// Copies, casts, gathers and launches on a GPU, beside the driver's plain copy, PyTorch and CuPy. It
// prints Markdown tables. --quick runs tiny cases, which checks the benchmark and measures nothing of use.
import { spawnSync } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { parseArgs } from 'node:util';
import { PinnedMemoryResource } from '@strided/cuda';
import { python, requireGpu } from '../../scripts/cuda/gpu.mjs';
import { cases } from './cases.mjs';
import { verdicts } from './targets.mjs';
import { copy, launch, normalise, take } from './work.mjs';

const WORK = { copy, take, normalise, launch };
const PEERS = ['cuMemcpyDtoD', 'PyTorch', 'CuPy'];

const { quick } = parseArgs({ options: { quick: { type: 'boolean' } } }).values;
const device = requireGpu();

function sized(given) {
  const most = given.shape.length > 2 ? 6 : 64;
  const shape = quick ? given.shape.map((n) => Math.min(n, most)) : given.shape;
  const repeats = given.work === 'launch' ? 5000 : given.from === given.to ? 20 : 2;
  return { ...given, shape, rounds: quick ? 1 : 7, repeats: quick ? 2 : repeats };
}

/** The median over the rounds, after one more that warms up. peers.py does the same. */
function measure(each) {
  const { run, bytes, arrays } = WORK[each.work](each);
  const times = Array.from({ length: each.rounds + 1 }, () => {
    const start = performance.now();
    for (let repeat = 0; repeat < each.repeats; repeat++) run();
    device.synchronize();
    return (performance.now() - start) / 1000 / each.repeats;
  });
  for (const array of arrays) array.close();
  const seconds = times.slice(1).sort((a, b) => a - b)[each.rounds >> 1];
  return { ...each, bytes, seconds, peers: {} };
}

function measurePeer(peer, measured) {
  const script = fileURLToPath(new URL('peers.py', import.meta.url));
  const options = { input: JSON.stringify(measured), encoding: 'utf8' };
  const { status, stdout, stderr, error } = spawnSync(python, [script, peer], options);
  if (status === 0) return JSON.parse(stdout);
  console.log(`${peer} was NOT MEASURED: ${error?.message ?? stderr.trim().split('\n').at(-1)}`);
  return [];
}

function printTable(caption, heading, rows) {
  console.log(`\n${caption}\n`);
  for (const cells of [heading, heading.map(() => '---'), ...rows]) {
    console.log(`| ${cells.join(' | ')} |`);
  }
}

function rowOf({ name, dtype, shape, bytes, seconds, peers }) {
  const figure = (time) =>
    bytes > 0 ? (bytes / time / 1e9).toFixed(1) : `${(time * 1e6).toFixed(1)} µs`;
  const beside = (time) => (time ? `${figure(time)} (${(time / seconds).toFixed(2)})` : '');
  return [
    name,
    `${dtype} ${shape.join('×')}`,
    figure(seconds),
    ...PEERS.map((peer) => beside(peers[peer])),
  ];
}

const measured = cases.map(sized).map(measure);
device.memoryResource.trim();
new PinnedMemoryResource().trim();
for (const peer of PEERS) {
  for (const [row, time] of measurePeer(peer, measured).entries()) measured[row].peers[peer] = time;
}

printTable(
  'GB/s written, and in brackets the speed of Strided as a share of that peer.',
  ['Work', 'Array', 'Strided', ...PEERS],
  measured.map(rowOf),
);
printTable(
  'The targets.',
  ['Work', 'Against', 'At least', 'Measured', 'Verdict'],
  verdicts(measured),
);
