// Builds each WebAssembly crate into the TypeScript module that carries it. Only `npm run generate` and the lint do.
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { condaEnvironment } from './conda.mjs';
import { root, run } from './run.mjs';
import { scratchDirectory } from './scratch.mjs';

/** Another compiler gives other bytes. While this is the oldest Rust too, the lint installs it once. */
const RUST = '1.88';

const TARGET = 'wasm32-unknown-unknown';

/** The module that carries each crate. */
export const WASM_MODULES = {
  wasm: 'packages/buffer/src/backend/javascript/wasm/generated/module.ts',
  wasm_image: 'packages/image/src/javascript/generated/module.ts',
};

/**
 * A program of the pinned toolchain, and its arguments for the crate. Cargo is left out, because its
 * settings and the machine that it runs on would shape the bytes.
 */
function commandOf(program, crate, output) {
  const compiler = condaEnvironment(`rust=${RUST}`);
  const library = condaEnvironment(`rust-std-${TARGET}=${RUST}.0`);
  const args = [
    `crates/${crate}/src/lib.rs`,
    `--crate-name=strided_${crate}`,
    '--crate-type=cdylib',
    '--edition=2024',
    `--target=${TARGET}`,
    `--sysroot=${library}`,
    '-Ctarget-feature=+simd128',
    `-o${output}`,
  ];
  return [join(compiler, 'bin', program), args];
}

/** Ends the script unless clippy passes the crates, which are empty for any other target. */
export function lintWasm() {
  for (const crate of Object.keys(WASM_MODULES)) {
    const output = join(scratchDirectory(), 'kernels.rmeta');
    const [clippy, args] = commandOf('clippy-driver', crate, output);
    run(clippy, [...args, '--emit=metadata', '-Dwarnings', '-Dclippy::undocumented_unsafe_blocks']);
  }
}

/** The module, built from `crate` in `checkout`. */
export function buildWasm(crate, checkout = root) {
  const output = join(scratchDirectory(), 'kernels.wasm');
  const [rustc, args] = commandOf('rustc', crate, output);
  const options = ['opt-level=3', 'lto=fat', 'codegen-units=1', 'panic=abort', 'strip=symbols'];
  // Arrays of vectors are registers only if their loops are unrolled. Engines unroll the others.
  options.push('llvm-args=-unroll-threshold=4000', 'llvm-args=-unroll-runtime=false');
  // The stack and the constants fit in one page.
  options.push('link-arg=-zstack-size=49152', 'link-arg=--initial-memory=65536');
  options.push('link-arg=--import-memory');
  execFileSync(rustc, [...args, ...options.map((option) => `-C${option}`)], { cwd: checkout });
  return readFileSync(output);
}

/** The code of a module that has `bytes`, and the names of their functions. */
export function wasmSource(bytes) {
  const names = WebAssembly.Module.exports(new WebAssembly.Module(bytes))
    .filter(({ kind }) => kind === 'function')
    .map(({ name }) => `'${name}'`);
  return `/** The module's functions. */
export type KernelName = ${names.sort().join(' | ')};

/** The module, in hexadecimal, which compresses to a quarter less than base64 does. */
export const MODULE: string = '${bytes.toString('hex')}';
`;
}
