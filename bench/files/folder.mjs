import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

/** Runs `use` with a function that gives paths in a new folder, which is then removed. */
export async function inFolder(use) {
  const folder = mkdtempSync(join(tmpdir(), 'strided-bench-'));
  try {
    return await use((name) => join(folder, name));
  } finally {
    rmSync(folder, { recursive: true });
  }
}

/** The pace of work that takes about a second, or of its small stand-in. */
export function filePace(quick, rounds = 7) {
  return { rounds: quick ? 3 : rounds, budget: Infinity, sample: 0, warmUp: 0 };
}
