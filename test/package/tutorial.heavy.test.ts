// The tutorial, word for word, in an empty folder, with only Node, a Python that has no packages, and the tarballs.
import { mkdirSync, realpathSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { venvPython } from '../../scripts/lib/venv.mjs';
import { outputOf, root, runProgram } from '../support/child.js';
import { blocksOf, claimsOf, readPage, TUTORIAL } from '../support/manual.js';
import { barePath, directoryWith, outsideNpm, packTarballs } from './projects.js';

const timeout = 600_000;

test("it leads from npm install to the model's answer", { timeout }, async () => {
  const [cwd, bin, bare] = [directoryWith(), barePath(), directoryWith()];
  await outputOf(venvPython, ['-m', 'venv', '--without-pip', bare]);
  symlinkSync(realpathSync(join(bare, 'bin/python')), join(bin, 'python3'));
  const caches = { STRIDED_CACHE_DIR: directoryWith(), UV_CACHE_DIR: directoryWith() };
  const env = {
    ...outsideNpm,
    ...caches,
    PATH: bin,
    STRIDED_PYTHON: undefined,
    VIRTUAL_ENV: undefined,
    UV_PYTHON_DOWNLOADS: 'never',
  };
  const tarballs = dirname(packTarballs()[0]);

  const promised = new Map<string, string>();
  for (const block of blocksOf(readPage(TUTORIAL))) {
    if (block.language !== 'sh') {
      writeFileSync(join(cwd, block.file), block.code);
      if (block.language === 'js')
        promised.set(`node ${block.file}`, claimsOf(block).filter(Boolean).join(' '));
      continue;
    }
    for (const command of block.code.trim().split('\n')) {
      const typed = command.replace('path/to/strided/dist', tarballs);
      const printed = await outputOf('/bin/sh', ['-c', typed], { cwd, env, timeout });
      if (!promised.has(command)) continue;
      expect(printed.trim().replace(/\s+/g, ' '), command).toBe(promised.get(command));
      promised.delete(command);
    }
  }
  expect([...promised.keys()]).toEqual([]);

  const below = join(cwd, 'src/deep');
  mkdirSync(below, { recursive: true });
  expect(await outputOf(process.execPath, ['../../ask.mjs'], { cwd: below, env })).toBe('6\n9\n');

  const source = `import { startPython } from 'strided';
    const digit: number = startPython().import('model').read_digit(new Float32Array(64));
    startPython().import('numpy').zeross(digit);`;
  writeFileSync(join(cwd, 'typed.mts'), source);
  const flags = ['--noEmit', '--strict', '--module', 'nodenext', '--target', 'es2022'];
  const types = ['--types', 'node', '--typeRoots', join(root, 'node_modules/@types')];
  const { stdout } = await runProgram(
    'tsc',
    [...flags, ...types, 'typed.mts', 'strided-python.d.ts'],
    { cwd },
  );
  expect(stdout).toMatch(
    /^typed\.mts\(3,\d+\): .*'zeross' does not exist.* Did you mean 'zeros'\?\n$/,
  );
});
