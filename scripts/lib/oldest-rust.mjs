import { delimiter, join } from 'node:path';
import { OLDEST_RUST } from './build.mjs';
import { condaEnvironment } from './conda.mjs';
import { root, run, step } from './run.mjs';

/** Ends the script unless the oldest Rust that the workspace claims compiles all of it. */
export function checkOldestRust() {
  step(`Rust ${OLDEST_RUST}`);
  const bin = join(condaEnvironment(`rust=${OLDEST_RUST}`), 'bin');
  const env = {
    PATH: `${bin}${delimiter}${process.env.PATH}`,
    RUSTC: join(bin, 'rustc'),
    CARGO_TARGET_DIR: join(root, 'target/oldest'),
  };
  run(join(bin, 'cargo'), ['check', '--workspace', '--all-targets', '--locked'], { env });
}
