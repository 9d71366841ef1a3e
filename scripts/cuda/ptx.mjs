// Builds the PTX that crates/cuda embeds. With --check it changes nothing, and fails unless the
// committed PTX is current. Either way ptxas must accept it, with every value kept in registers.
import { execFileSync, spawnSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { devNull } from 'node:os';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { python } from '../lib/cache.mjs';
import { root } from '../lib/run.mjs';
import { sourcesIn, stampOf } from './ptx-stamp.mjs';
import { toolkit } from './toolkit.mjs';

// The oldest and the newest architecture of CUDA 12.0. Later drivers compile for later ones.
const architectures = [50, 90];

const { check, kernels } = parseArgs({
  options: {
    check: { type: 'boolean' },
    kernels: { type: 'string', default: join(root, 'crates/cuda/kernels') },
  },
}).values;

function fail(message) {
  console.error(message);
  process.exit(1);
}

function compile(source) {
  const libraries = join(toolkit('nvrtc'), 'lib');
  const compiler = [join(root, 'scripts/cuda/nvrtc.py'), join(libraries, 'libnvrtc.so.12')];
  const options = ['--std=c++17', `--gpu-architecture=compute_${architectures[0]}`, `-I${kernels}`];
  return execFileSync(python, [...compiler, source, ...options], {
    input: readFileSync(join(kernels, source)),
    env: { ...process.env, LD_LIBRARY_PATH: libraries },
    encoding: 'utf8',
    maxBuffer: 2 ** 26,
  });
}

function assemble(name, architecture) {
  const flags = [`--gpu-name=sm_${architecture}`, '--verbose', '--warning-as-error'];
  flags.push('--warn-on-spills', '--warn-on-local-memory-usage', `--output-file=${devNull}`);
  const [ptxas, args] = [join(toolkit('nvcc'), 'bin/ptxas'), [...flags, join(kernels, name)]];
  const { status, stderr, error } = spawnSync(ptxas, args, { encoding: 'utf8' });
  if (status !== 0) fail(`ptxas refuses ${name} for sm_${architecture}:\n${error ?? stderr}`);
  const registers = [...stderr.matchAll(/Used (\d+) registers/g)].map(([, count]) => Number(count));
  const range = `${Math.min(...registers)} to ${Math.max(...registers)}`;
  console.log(
    `${name}, sm_${architecture}: ptxas accepts ${registers.length} kernels, in ${range} registers`,
  );
}

for (const { source, name } of sourcesIn(kernels)) {
  const ptx = stampOf(kernels, source) + compile(source);
  if (!check) writeFileSync(join(kernels, name), ptx);
  else if (readFileSync(join(kernels, name), 'utf8') !== ptx) {
    fail(`${name} is not what ${source} compiles to; run node scripts/cuda/ptx.mjs`);
  }
  for (const architecture of architectures) assemble(name, architecture);
}
