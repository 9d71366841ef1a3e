import { expect, test } from 'vitest';
import { OPERATIONS } from './differential/chains.mjs';
import { runDifferential } from './differential/compare.mjs';

test("chains of operations and both back ends' copies match NumPy, and cuda.core but for its known differences", async () => {
  const { tally, mismatches } = await runDifferential(8000, 2024);
  expect(mismatches.slice(0, 5)).toEqual([]);
  for (const name of OPERATIONS) {
    expect(tally.get(`${name}: done like NumPy`), name).toBeGreaterThan(500);
    expect(tally.get(`${name}: refused like NumPy`), name).toBeGreaterThan(10);
    expect(tally.get(`${name}: like cuda.core`), name).toBeGreaterThan(500);
  }
});
