// Builds the PTX that crates/cuda embeds. With --check it changes nothing, and fails unless the
// committed PTX is current. Either way ptxas must accept it, with every value kept in registers.
import { execFileSync, spawnSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { devNull } from 'node:os';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { python } from '../lib/cache.mjs';
import { root } from '../lib/run.mjs';
import { toolkit } from './toolkit.mjs';

// The oldest and the newest architecture of CUDA 12.0. Later drivers compile for later ones.
const architectures = [50, 90];

const { values } = parseArgs({
  options: {
    check: { type: 'boolean' },
    kernels: { type: 'string', default: join(root, 'crates/cuda/kernels') },
  },
});
const target = join(values.kernels, 'copy.ptx');

function fail(message) {
  console.error(message);
  process.exit(1);
}

const libraries = join(toolkit('nvrtc'), 'lib');
const compiler = [join(root, 'scripts/cuda/nvrtc.py'), join(libraries, 'libnvrtc.so.12')];
const options = ['--std=c++17', `--gpu-architecture=compute_${architectures[0]}`];
const ptx = execFileSync(python, [...compiler, 'copy.cu', ...options], {
  input: readFileSync(join(values.kernels, 'copy.cu')),
  env: { ...process.env, LD_LIBRARY_PATH: libraries },
  encoding: 'utf8',
  maxBuffer: 2 ** 26,
});

if (!values.check) writeFileSync(target, ptx);
else if (readFileSync(target, 'utf8') !== ptx) {
  fail('copy.ptx is not what copy.cu compiles to; run node scripts/cuda/ptx.mjs');
}

for (const architecture of architectures) {
  const flags = [`--gpu-name=sm_${architecture}`, '--verbose', '--warning-as-error'];
  flags.push('--warn-on-spills', '--warn-on-local-memory-usage', `--output-file=${devNull}`);
  const ptxas = join(toolkit('nvcc'), 'bin/ptxas');
  const { status, stderr, error } = spawnSync(ptxas, [...flags, target], { encoding: 'utf8' });
  if (status !== 0) fail(`ptxas refuses copy.ptx for sm_${architecture}:\n${error ?? stderr}`);
  const registers = [...stderr.matchAll(/Used (\d+) registers/g)].map(([, count]) => Number(count));
  const range = `${Math.min(...registers)} to ${Math.max(...registers)}`;
  console.log(
    `sm_${architecture}: ptxas accepts ${registers.length} kernels, in ${range} registers`,
  );
}
