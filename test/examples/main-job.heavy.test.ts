import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import sharp from 'sharp';
import { expect, test } from 'vitest';
import { outputOf, root } from '../support/child.js';
import { python, runExample, scratchDirectories } from './support.js';

const scratch = scratchDirectories();

test('the main job agrees with the Pillow of Python 3.9, which always resizes across first', async () => {
  const pins = readFileSync(join(root, 'python/requirements-start.txt'), 'utf8');
  const [, pin, version] = /^(pillow==(.*)); python_version == "3.9"$/m.exec(pins);
  const [packages, directory] = [scratch(), scratch()];
  await outputOf(python, ['-m', 'pip', 'install', '--no-compile', '--target', packages, pin]);
  const noise = { type: 'gaussian', mean: 128, sigma: 60 } as const;
  // Pillow 13 changes its order between these two heights.
  for (const height of [376, 377]) {
    const create = { width: 300, height, channels: 3, background: 'black', noise } as const;
    await sharp({ create }).toFile(join(directory, 'a.png'));
    const run = await runExample('main-job', ['a.png'], directory, { PYTHONPATH: packages });
    expect(run.code, run.stderr).toBe(0);
    expect(run.stdout).toContain(`ok: Pillow ${version} resizes to the same bytes`);
    expect(run.stdout.includes('down and then across')).toBe(height === 377);
  }
});
