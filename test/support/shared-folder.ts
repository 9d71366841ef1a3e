import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

/** Gives the test files of one run a folder for what several of them need, as `inject('sharedFolder')`. */
export default function setup({ provide }) {
  const folder = mkdtempSync(join(tmpdir(), 'strided-shared-'));
  provide('sharedFolder', folder);
  return () => rmSync(folder, { recursive: true });
}
