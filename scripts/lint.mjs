// `npm run lint`: formatting, lints, generated files, types, layering, the packed packages and the reference.
import { build } from './lib/build.mjs';
import { checkTarballs } from './lib/check-tarballs.mjs';
import { lintOtherSystems } from './lib/cross-rust.mjs';
import { generate, staleFiles, versionProblem } from './lib/generate.mjs';
import { checkOldestRust } from './lib/oldest-rust.mjs';
import { fail, root, run, step } from './lib/run.mjs';
import { rustImportViolations } from './lib/rust-imports.mjs';
import { scratchDirectory } from './lib/scratch.mjs';
import { requireVenv, venvPython } from './lib/venv.mjs';
import { lintWasm } from './lib/wasm.mjs';

build();
requireVenv('lint');
// These need the packages that the build installs.
const { importViolations } = await import('./lib/imports.mjs');
const { packAll } = await import('./lib/tarballs.mjs');

step('Biome');
run('biome', ['ci', '--error-on-warnings']);
step('Ruff');
run(venvPython, ['-m', 'ruff', 'check']);
run(venvPython, ['-m', 'ruff', 'format', '--check']);
step('mypy');
run(venvPython, ['-m', 'mypy']);
step('rustfmt');
run('cargo', ['fmt', '--all', '--check']);
step('clippy');
run('cargo', ['clippy', '--workspace', '--all-targets', '--', '-D', 'warnings']);
lintOtherSystems();
lintWasm();
checkOldestRust();
step('Generated files');
const generated = generate();
const stale = staleFiles(generated).map(([path]) => path);
if (stale.length > 0) {
  fail(
    versionProblem(generated) ?? `Run \`npm run generate\`; these are stale: ${stale.join(', ')}.`,
  );
}
step('tsc');
run('turbo', ['run', 'typecheck', '--output-logs=errors-only', '--no-update-notifier']);
run('tsc', []);
step('Imports');
const violations = [...importViolations(root), ...rustImportViolations(root)];
if (violations.length > 0) fail(violations.join('\n'));
checkTarballs(packAll(scratchDirectory()));
step('typedoc');
run('typedoc', ['--emit', 'none']);
