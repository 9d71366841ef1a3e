// Packs the GPU tests and benchmark, with Node and the built addons, into an archive that runs
// offline on a Linux host that has only the driver and Python: `node pack.mjs [archive.tar.xz]`.
import {
  cpSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, relative, resolve } from 'node:path';
import { driverCallAddon } from '../../test/support/cuda.mjs';
import { python } from '../lib/cache.mjs';
import { fail, root, run } from '../lib/run.mjs';

const MOST_MIB = 55;
const NAME = 'strided-gpu';

const LAUNCHER = `#!/bin/sh
# ./run [test|bench] [arguments]: with neither, both. STRIDED_PYTHON names the Python to use.
cd "$(dirname "$0")" || exit
case "$1" in
  test) shift; exec ./node scripts/cuda/test.mjs "$@" ;;
  bench) shift; exec ./node bench/gpu/run.mjs "$@" ;;
esac
./node scripts/cuda/test.mjs; tested=$?
./node bench/gpu/run.mjs && exit $tested
`;

const archive = resolve(process.argv[2] ?? join(root, 'out', `${NAME}.tar.xz`));
const stage = join(mkdtempSync(join(tmpdir(), 'strided-')), NAME);
process.on('exit', () => rmSync(dirname(stage), { recursive: true, force: true }));

const isNeeded = (path) => !/(\.map|\.d\.[cm]?ts|__pycache__|\.turbo)$/.test(path);
const include = (path, as = relative(root, path)) =>
  cpSync(path, join(stage, as), { recursive: true, dereference: true, filter: isNeeded });

/** Includes a package and what it depends on, where Node's resolution will find them again. */
function includePackage(name, from) {
  const directory = join(from, 'node_modules', name);
  if (!existsSync(directory)) return from === resolve(root) || includePackage(name, dirname(from));
  if (existsSync(join(stage, relative(root, directory)))) return;
  const manifest = JSON.parse(readFileSync(join(directory, 'package.json'), 'utf8'));
  if (manifest.libc?.includes('glibc') === false) return;
  for (const entry of readdirSync(directory)) {
    if (entry !== 'node_modules') include(join(directory, entry));
  }
  const dependencies = { ...manifest.dependencies, ...manifest.optionalDependencies };
  for (const dependency of Object.keys(dependencies)) includePackage(dependency, directory);
}

for (const name of [
  '@strided/cuda',
  '@strided/files',
  '@strided/image',
  '@strided/python',
  'vitest',
  'fast-check',
]) {
  includePackage(name, resolve(root));
}
const files = [
  ...[
    'LICENSE',
    'bench/gpu',
    'examples/gpu-kernel',
    'examples/gpu-pytorch',
    'lib',
    'test/cuda',
    'test/examples/support.ts',
    'scripts/cuda',
    'package-lock.json',
  ],
  ...['cache', 'commands', 'run', 'stamp', 'venv'].map((name) => `scripts/lib/${name}.mjs`),
  ...['cuda.mjs', 'child.ts', 'errors.ts', 'memory.mjs', 'platform.mjs'].map(
    (name) => `test/support/${name}`,
  ),
];
for (const file of files) include(join(root, file));
rmSync(join(stage, 'test/cuda/driver'), { recursive: true });
rmSync(join(stage, 'test/cuda/simulated'), { recursive: true });
include(driverCallAddon());
include(process.execPath, 'node');
const nodeLicense = join(process.execPath, '../../LICENSE');
if (existsSync(nodeLicense)) include(nodeLicense, 'LICENSE-node');
const manifest = { name: 'strided', type: 'module', private: true, exports: './lib/index.js' };
writeFileSync(join(stage, 'package.json'), JSON.stringify(manifest));
writeFileSync(join(stage, 'run'), LAUNCHER, { mode: 0o755 });

// Python's tarfile, which can also unpack it on a host that has no xz.
const compress = `import sys, tarfile
with tarfile.open(sys.argv[1], "w:xz", preset=1) as archive: archive.add(sys.argv[2], "${NAME}")`;
mkdirSync(dirname(archive), { recursive: true });
run(python, ['-c', compress, archive, stage]);

const size = statSync(archive).size / 2 ** 20;
if (size >= MOST_MIB) fail(`${archive} is ${size.toFixed(1)} MiB, over the limit of ${MOST_MIB}.`);
console.log(`Wrote ${archive} (${size.toFixed(1)} MiB). On the GPU host:`);
console.log(`  python3 -m tarfile -e ${NAME}.tar.xz && ${NAME}/run`);
