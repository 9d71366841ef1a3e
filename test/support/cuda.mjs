// Builds the simulated CUDA driver, for tests to load in place of the real one.
import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { readdirSync, readFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { cache, toolkit } from '../../scripts/cuda/toolkit.mjs';
import { cached } from '../../scripts/lib/cache.mjs';
import { root } from '../../scripts/lib/run.mjs';

/** Runs `compile` into a directory that is named for the contents of `inputs`, unless it exists. */
function built(name, inputs, compile) {
  const hash = createHash('sha256').update(readFileSync(new URL(import.meta.url)));
  for (const input of inputs) hash.update(readFileSync(input));
  return cached(join(cache, `${name}-${hash.digest('hex').slice(0, 12)}`), compile);
}

const strict = ['-shared', '-fPIC', '-Wall', '-Wextra', '-Werror'];

/** The directory that holds the simulated `libcuda.so.1`. The first call compiles it. */
export function simulatedDriver() {
  const [directory, kernels] = [join(root, 'test/cuda/driver'), join(root, 'crates/cuda/kernels')];
  const [tests, include] = [join(root, 'test/cuda'), join(root, 'packages/cuda/include')];
  const filesIn = (folder) => readdirSync(folder).map((file) => join(folder, file));
  const files = filesIn(directory);
  const included = [
    ...filesIn(kernels),
    join(tests, 'user-kernels.cu'),
    join(include, 'strided/view.h'),
  ];
  return built('driver', [...files, ...included], (draft) => {
    const flags = [...strict, '-std=c++17', '-O2', '-pthread', '-Wno-unknown-pragmas'];
    // Kernel threads are fibers, and the fortified longjmp refuses to cross stacks.
    flags.push('-U_FORTIFY_SOURCE');
    // The kernels round each product, as the device's intrinsics do.
    flags.push('-ffp-contract=off');
    // With this, an entry point that cuda.h does not declare in just that form is an error.
    flags.push('-Wmissing-declarations', '-isystem', join(toolkit('runtime'), 'include'));
    flags.push(...[kernels, tests, include].map((folder) => `-I${folder}`));
    flags.push('-Wl,-soname,libcuda.so.1', '-o', join(draft, 'libcuda.so.1'));
    // One translation unit compiles faster than several.
    const sources = files.filter((file) => file.endsWith('.cpp'));
    const input = sources.map((file) => `#include ${JSON.stringify(file)}\n`).join('');
    execFileSync(process.env.CXX ?? 'c++', [...flags, '-x', 'c++', '-', '-ldl'], { input });
  });
}

/**
 * The environment in which a child process finds the simulated driver, with two devices.
 *
 * `settings` may hold `DEVICES` (0 to 2), `VERSION` (as in 12000), `MAJOR` (of the compute capability that they
 * report), `STUB` (1: the toolkit's stub),
 * `BASIC` (1: no memory pools, and no concurrent access to managed memory) and `PEERS` (1: the devices
 * can address each other).
 */
export function simulatedDriverEnv(settings = {}, base = process.env) {
  const path = [simulatedDriver(), base.LD_LIBRARY_PATH].filter(Boolean).join(delimiter);
  const named = Object.entries(settings).map(([name, value]) => [
    `STRIDED_SIM_${name}`,
    `${value}`,
  ]);
  return { ...base, ...Object.fromEntries(named), LD_LIBRARY_PATH: path };
}

/** The path of the addon through which tests call the driver themselves. */
export function driverCallAddon() {
  const source = join(root, 'test/cuda/call.c');
  const directory = built('call', [source], (draft) => {
    const headers = join(root, 'node_modules/node-api-headers/include');
    const flags = [...strict, '-I', headers, '-o', join(draft, 'call.node')];
    execFileSync(process.env.CC ?? 'cc', [...flags, source, '-ldl']);
  });
  return join(directory, 'call.node');
}
