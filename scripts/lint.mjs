// `npm run lint`: formatting, lints and types.
import { build } from './lib/build.mjs';
import { run, step } from './lib/run.mjs';

build();
step('Biome');
run('biome', ['ci', '--error-on-warnings']);
step('rustfmt');
run('cargo', ['fmt', '--all', '--check']);
step('clippy');
run('cargo', ['clippy', '--workspace', '--all-targets', '--', '-D', 'warnings']);
step('tsc');
run('turbo', ['run', 'typecheck', '--output-logs=errors-only', '--no-update-notifier']);
