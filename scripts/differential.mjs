// Compares random chains of layout operations with the NumPy and cuda.core in .venv.
// Usage: node scripts/differential.mjs [count] [seed]

import { runDifferential } from '../packages/layout/test/differential/compare.mjs';

const [count = 1_000_000, seed = 1, ...extra] = process.argv.slice(2).map(Number);
if (!Number.isSafeInteger(count) || count < 1 || !Number.isSafeInteger(seed) || extra.length > 0) {
  console.error('usage: node scripts/differential.mjs [count >= 1] [seed], both integers');
  process.exit(2);
}

const { tally, mismatches } = await runDifferential(count, seed, (done) => {
  if (process.stderr.isTTY) process.stderr.write(`${done} of ${count} chains\r`);
});
for (const outcome of [...tally.keys()].sort()) {
  console.log(`${String(tally.get(outcome)).padStart(9)}  ${outcome}`);
}
for (const mismatch of mismatches.slice(0, 20)) console.error(mismatch);
console.log(`${count} chains with seed ${seed}: ${mismatches.length} mismatches`);
process.exitCode = mismatches.length === 0 ? 0 : 1;
