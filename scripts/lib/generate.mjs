// Writes the TypeScript side of the boundary from crates/boundary and the addons' declarations, and the
// WebAssembly kernels from their crates.
import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { CRATES } from './addons.mjs';
import { root } from './run.mjs';
import { buildWasm, WASM_MODULES, wasmSource } from './wasm.mjs';

/** The packages' folders that get each module of crates/boundary. */
const MODULES = {
  'copy-settings': ['buffer/src/backend/binding'],
  'device-type': ['buffer/src/exchange/dlpack'],
  'error-code': ['layout/src'],
  job: ['buffer/src/backend', 'files/src', 'image/src'],
  limits: ['buffer/src/memory', 'layout/src', 'python/src'],
  protocol: ['buffer/src/backend/binding', 'python/src'],
  'python-helper': ['python/src'],
  'python-slot': ['python/src'],
  'python-tag': ['python/src'],
  scratch: ['buffer/src/backend/binding'],
  space: ['buffer/src/backend/binding'],
  'type-code': ['layout/src'],
  weight: ['buffer/src/memory'],
};

/** It records what the present protocol version stands for. */
const RECORD = 'crates/boundary/protocol.json';

const textOf = (checkout, path) =>
  existsSync(join(checkout, path)) ? readFileSync(join(checkout, path), 'utf8') : '';

function moduleOf(path, source, code) {
  const input = `// Generated from ${source} by \`npm run generate\`. Do not edit.\n\n${code}`;
  const biome = join(root, 'node_modules/@biomejs/biome/bin/biome');
  const args = [biome, 'format', `--stdin-file-path=${path}`];
  return [path, execFileSync(process.execPath, args, { cwd: root, input, encoding: 'utf8' })];
}

/** The path and text of each module that carries WebAssembly kernels. */
export function generateKernels() {
  return Object.entries(WASM_MODULES).map(([crate, path]) =>
    moduleOf(path, `crates/${crate}`, wasmSource(buildWasm(crate))),
  );
}

/**
 * The path and text of each module of the boundary, its protocol version, and the `others`, which that
 * version does not cover. The addons must be built.
 */
export function generate() {
  const args = ['run', '--quiet', '--package=strided-boundary', '--bin=typescript'];
  const printed = execFileSync('cargo', args, { cwd: root, encoding: 'utf8' });
  const constants = [...printed.matchAll(/^=== (.+)\n((?:(?!===).*\n)*)/gm)].flatMap(
    ([, name, code]) =>
      MODULES[name].map((folder) =>
        moduleOf(`packages/${folder}/generated/${name}.ts`, 'crates/boundary', code),
      ),
  );
  const addons = Object.entries(CRATES).map(([name, crate]) => {
    const parts = [`crates/${crate}/types.d.ts`, `packages/${name}/addon.d.ts`];
    const code = parts.map((path) => readFileSync(join(root, path), 'utf8')).join('\n');
    return moduleOf(`packages/${name}/src/generated/addon.ts`, `crates/${crate}`, code);
  });
  const version = Number(/PROTOCOL = (\d+)/.exec(printed)[1]);
  return { modules: [...constants, ...addons], version, others: generateKernels() };
}

function recordOf({ modules, version }) {
  const hash = createHash('sha256');
  for (const [, text] of modules) hash.update(text.replace(/\/\*[\s\S]*?\*\/|\/\/.*|\s/g, ''));
  return { version, digest: hash.digest('hex') };
}

/** Why the protocol version does not fit what was generated, if it does not. */
export function versionProblem(generated, checkout = root) {
  const now = recordOf(generated);
  const before = JSON.parse(textOf(checkout, RECORD) || '{ "version": 0 }');
  if (now.digest === before.digest || now.version > before.version) return undefined;
  return `The boundary has changed; raise PROTOCOL in crates/boundary/src/lib.rs above ${before.version}.`;
}

/** The path and text of each file of `checkout` that differs from what was generated. */
export function staleFiles(generated, checkout = root) {
  const record = [RECORD, `${JSON.stringify(recordOf(generated), null, 2)}\n`];
  const files = [...generated.modules, ...generated.others, record];
  return files.filter(([path, text]) => textOf(checkout, path) !== text);
}

/** Writes what {@link staleFiles} gave. */
export function writeFiles(files, checkout = root) {
  for (const [path, text] of files) {
    mkdirSync(dirname(join(checkout, path)), { recursive: true });
    writeFileSync(join(checkout, path), text);
  }
}
