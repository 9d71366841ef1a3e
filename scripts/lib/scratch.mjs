import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

/** A new directory outside the checkout, which is removed when the process exits. */
export function scratchDirectory() {
  const directory = mkdtempSync(join(tmpdir(), 'strided-'));
  process.once('exit', () => rmSync(directory, { recursive: true, force: true }));
  return directory;
}
