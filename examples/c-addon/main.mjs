// Compiles addon.c, then passes tensors to it and back: `node examples/c-addon/main.mjs`.
import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { createRequire } from 'node:module';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { toCapsule } from '@strided/dlpack';
import { StridedMemoryView } from '@strided/memoryview';

const require = createRequire(import.meta.url);
const includeOf = (name) =>
  `-I${join(dirname(require.resolve(`${name}/package.json`)), 'include')}`;

const directory = mkdtempSync(join(tmpdir(), 'c-addon-'));
const binary = join(directory, 'addon.node');
execFileSync(process.env.CC ?? 'cc', [
  ...['-std=c99', '-O2', '-shared', '-fPIC', '-o', binary],
  ...(process.platform === 'darwin' ? ['-undefined', 'dynamic_lookup'] : []),
  includeOf('@strided/dlpack'),
  includeOf('node-api-headers'),
  fileURLToPath(new URL('addon.c', import.meta.url)),
]);
const addon = require(binary);
rmSync(directory, { recursive: true });

// The view reads the addon's own memory, and closing it calls the addon's deleter.
const matrix = StridedMemoryView.from(addon.ramp(2, 3));
console.log('made in C:  ', matrix.toArray());

// The addon writes to every second column, in place.
addon.scale(toCapsule(matrix.sliced(':', '::2')), 10);
console.log('scaled in C:', matrix.toArray());
matrix.close();
