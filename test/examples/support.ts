import { mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { collectAll } from '@strided/buffer/internal/memory';
import { afterAll } from 'vitest';
import { venvPython } from '../../scripts/lib/venv.mjs';
import { root, runProgram } from '../support/child.js';

/** The Python that has the packages of the tests. */
export const python = process.env.STRIDED_PYTHON ?? venvPython;

/** A function that makes empty directories, which last as long as the test file runs. */
export function scratchDirectories() {
  const parent = realpathSync(mkdtempSync(join(tmpdir(), 'strided-')));
  afterAll(() => {
    // Windows removes no file that is open or mapped, and some tests drop theirs.
    collectAll();
    rmSync(parent, { recursive: true, force: true });
  });
  return () => mkdtempSync(join(parent, 'run-'));
}

/** Runs an example in the directory `cwd`. */
export function runExample(name, args, cwd, env = {}) {
  const script = join(root, 'examples', name, 'main.mjs');
  const options = { cwd, env: { STRIDED_PYTHON: python, ...env }, timeout: 280_000 };
  return runProgram(process.execPath, [script, ...args], options);
}
